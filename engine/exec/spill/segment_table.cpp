#include "exec/spill/segment_table.h"

#include <algorithm>
#include <numeric>

#include "column/concat.h"

namespace kote {
namespace {

/// A part is what one thread reads at a time, and what a stream holds for it.
constexpr size_t kSpilledPartBytes = size_t{8} << 20;

/// Gives any range of rows through a function.
template <class Read>
class RangeCursor final : public ColumnCursor {
 public:
  explicit RangeCursor(Read read) : read_(std::move(read)) {}

  Vector read(RowRange rows, const Selection* chosen) override {
    return chosen != nullptr ? chosen->apply(read_(rows)) : read_(rows);
  }

 private:
  Read read_;
};

template <class Read>
std::unique_ptr<ColumnCursor> range_cursor(Read read) {
  return std::make_unique<RangeCursor<Read>>(std::move(read));
}

/// A table with one more field, its row number plus `shift`.
class NumberedTable final : public Table {
 public:
  NumberedTable(TablePtr table, int64_t shift)
      : table_(std::move(table)), fields_(table_->fields()), shift_(shift) {
    fields_.push_back({"#row", kInt64Type});
  }

  std::string describe() const override { return table_->describe(); }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return table_->parts(); }
  bool is_in_memory() const override { return table_->is_in_memory(); }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    if (field + 1 < fields_.size()) return table_->open(part, field, bytes_read);
    return range_cursor([shift = shift_](RowRange rows) {
      return Vector::sequence(static_cast<int64_t>(rows.begin) + shift, rows.size());
    });
  }

 private:
  TablePtr table_;
  std::vector<Field> fields_;
  int64_t shift_;
};

}  // namespace

SegmentTable::SegmentTable(std::vector<Field> fields, std::vector<Segment> segments,
                           SpillSpacePtr space)
    : fields_(std::move(fields)), segments_(std::move(segments)), space_(std::move(space)) {
  size_t end = 0;
  size_t part_bytes = 0;
  for (const Segment& segment : segments_) {
    if (parts_.empty() || part_bytes >= kSpilledPartBytes) {
      parts_.push_back({end, end});
      part_bytes = 0;
    }
    end += segment.num_rows();
    parts_.back().end = ends_.emplace_back(end);
    part_bytes += segment.weight();
    weight_ += segment.weight();
  }
}

void SegmentTable::read_pieces(size_t field, RowRange rows, std::vector<Vector>& pieces) const {
  auto index = static_cast<size_t>(std::ranges::upper_bound(ends_, rows.begin) - ends_.begin());
  for (size_t row = rows.begin; row < rows.end; row = ends_[index++]) {
    const size_t first = ends_[index] - segments_[index].num_rows();
    pieces.push_back(segments_[index].read(
        field, fields_[field].type, {row - first, std::min(rows.end, ends_[index]) - first}));
  }
}

Vector SegmentTable::read(size_t field, RowRange rows) const {
  std::vector<Vector> pieces;
  read_pieces(field, rows, pieces);
  return concat(fields_[field].type, std::move(pieces));
}

std::unique_ptr<ColumnCursor> SegmentTable::open(size_t /*part*/, size_t field,
                                                 size_t& /*bytes_read*/) const {
  return range_cursor([this, field](RowRange rows) { return read(field, rows); });
}

SpilledRows all_of_table(TablePtr table) {
  std::vector<size_t> fields(table->fields().size());
  std::iota(fields.begin(), fields.end(), 0);
  const RowRange rows{0, table->num_rows()};
  return {std::move(table), std::move(fields), rows};
}

SpilledRows with_row_numbers(SpilledRows rows, int64_t first) {
  rows.fields.push_back(rows.table->fields().size());
  rows.table =
      std::make_shared<NumberedTable>(rows.table, first - static_cast<int64_t>(rows.rows.begin));
  return rows;
}

}  // namespace kote
