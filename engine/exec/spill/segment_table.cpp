#include "exec/spill/segment_table.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "column/concat.h"

namespace kote {
namespace {

/// A part is what one thread reads at a time, and what a stream holds for it.
constexpr size_t kSpilledPartBytes = size_t{8} << 20;

/// Gives any range of a field's rows.
using ReadRange = std::function<Vector(size_t field, RowRange rows)>;

class RangeCursor final : public ColumnCursor {
 public:
  RangeCursor(ReadRange read, size_t field, size_t first_row)
      : read_(std::move(read)), field_(field), first_row_(first_row) {}

  Vector read(RowRange rows, const Selection* chosen) override {
    return only_chosen(read_(field_, {rows.begin - first_row_, rows.end - first_row_}), chosen);
  }

 private:
  ReadRange read_;
  size_t field_;
  size_t first_row_;
};

/// A table with more fields, which have values from `first_row` on.
class WidenedTable final : public Table {
 public:
  WidenedTable(TablePtr table, std::span<const Field> added, ReadRange read, size_t first_row)
      : table_(std::move(table)),
        fields_(table_->fields()),
        read_(std::move(read)),
        first_row_(first_row) {
    fields_.insert(fields_.end(), added.begin(), added.end());
  }

  std::string describe() const override { return table_->describe(); }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return table_->parts(); }
  bool is_in_memory() const override { return table_->is_in_memory(); }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    const size_t num_own = table_->fields().size();
    if (field < num_own) return table_->open(part, field, bytes_read);
    return std::make_unique<RangeCursor>(read_, field - num_own, first_row_);
  }

 private:
  TablePtr table_;
  std::vector<Field> fields_;
  ReadRange read_;
  size_t first_row_;
};

SpilledRows widened(SpilledRows rows, std::span<const Field> added, ReadRange read) {
  for (size_t i = 0; i < added.size(); ++i) rows.fields.push_back(rows.table->fields().size() + i);
  rows.table = std::make_shared<WidenedTable>(rows.table, added, std::move(read), rows.rows.begin);
  return rows;
}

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
  return std::make_unique<RangeCursor>(std::bind_front(&SegmentTable::read, this), field, 0);
}

SpilledRows all_of_table(TablePtr table) {
  std::vector<size_t> fields(table->fields().size());
  std::iota(fields.begin(), fields.end(), 0);
  const RowRange rows{0, table->num_rows()};
  return {std::move(table), std::move(fields), rows};
}

SpilledRows with_columns(SpilledRows rows, const SegmentTablePtr& added) {
  return widened(std::move(rows), added->fields(), std::bind_front(&SegmentTable::read, added));
}

SpilledRows with_row_numbers(SpilledRows rows, int64_t first) {
  const auto count = [first](size_t /*field*/, RowRange range) {
    return Vector::sequence(first + static_cast<int64_t>(range.begin), range.size());
  };
  return widened(std::move(rows), std::array{Field{"#row", kInt64Type}}, count);
}

}  // namespace kote
