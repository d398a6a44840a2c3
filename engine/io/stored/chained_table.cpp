#include "io/stored/chained_table.h"

#include "column/concat.h"
#include "io/stored/value_bounds.h"

namespace kote::stored {
namespace {

constexpr size_t kReadRows = 8192;

class ConstantCursor final : public ColumnCursor {
 public:
  explicit ConstantCursor(Vector value) : value_(std::move(value)) {}
  Vector read(RowRange rows, const Selection* chosen) override {
    return value_.repeat(0, chosen != nullptr ? chosen->count() : rows.size());
  }

 private:
  Vector value_;
};

class ReshapedTable final : public Table {
 public:
  ReshapedTable(TablePtr base, std::vector<ColumnOrigin> origins)
      : base_(std::move(base)), origins_(std::move(origins)) {
    for (const ColumnOrigin& origin : origins_) {
      const auto* value = std::get_if<Vector>(&origin);
      fields_.push_back(value != nullptr ? Field{"", value->type()}
                                         : base_->fields().at(std::get<size_t>(origin)));
    }
  }

  std::string describe() const override { return base_->describe(); }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return base_->parts(); }
  bool is_in_memory() const override { return base_->is_in_memory(); }
  Bounds bounds(size_t part, size_t field) const override {
    const auto* value = std::get_if<Vector>(&origins_[field]);
    return value != nullptr ? bounds_of_values(flatten(*value))
                            : base_->bounds(part, std::get<size_t>(origins_[field]));
  }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    if (const auto* value = std::get_if<Vector>(&origins_[field]))
      return std::make_unique<ConstantCursor>(*value);
    return base_->open(part, std::get<size_t>(origins_[field]), bytes_read);
  }

 private:
  TablePtr base_;
  std::vector<ColumnOrigin> origins_;
  std::vector<Field> fields_;
};

class ShiftedCursor final : public ColumnCursor {
 public:
  ShiftedCursor(std::unique_ptr<ColumnCursor> base, size_t first_row)
      : base_(std::move(base)), first_row_(first_row) {}
  Vector read(RowRange rows, const Selection* chosen) override {
    return base_->read({rows.begin - first_row_, rows.end - first_row_}, chosen);
  }

 private:
  std::unique_ptr<ColumnCursor> base_;
  size_t first_row_;
};

class ChainedTable final : public Table {
 public:
  ChainedTable(std::vector<Field> fields, std::vector<TablePtr> tables)
      : tables_(std::move(tables)), fields_(std::move(fields)) {
    for (const TablePtr& table : tables_) {
      if (!std::ranges::equal(table->fields(), fields_, {}, &Field::type, &Field::type))
        fail<SourceError>("a part of a stored table has other columns than the table");
      const size_t first_row = num_rows();
      for (size_t part = 0; part < table->parts().size(); ++part) {
        const RowRange rows = table->parts()[part];
        parts_.push_back({first_row + rows.begin, first_row + rows.end});
        places_.push_back({table.get(), part, first_row});
      }
      is_in_memory_ &= table->is_in_memory();
    }
  }

  std::string describe() const override { return is_in_memory_ ? "memory" : "stored table"; }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return is_in_memory_; }
  Bounds bounds(size_t part, size_t field) const override {
    return places_[part].table->bounds(places_[part].part, field);
  }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    const Place& place = places_[part];
    return std::make_unique<ShiftedCursor>(place.table->open(place.part, field, bytes_read),
                                           place.first_row);
  }

 private:
  struct Place {
    const Table* table;
    size_t part;
    size_t first_row;
  };

  std::vector<TablePtr> tables_;
  std::vector<Field> fields_;
  std::vector<RowRange> parts_;
  std::vector<Place> places_;
  bool is_in_memory_ = true;
};

Columns read_in_part(const Table& table, size_t part, RowRange rows, const Selection* chosen) {
  Columns batch{.num_rows = chosen != nullptr ? chosen->count() : rows.size()};
  size_t bytes_read = 0;
  for (size_t field = 0; field < table.fields().size(); ++field)
    batch.vectors.push_back(table.open(part, field, bytes_read)->read(rows, chosen));
  return batch;
}

}  // namespace

TablePtr reshaped_table(TablePtr base, std::vector<ColumnOrigin> origins) {
  return std::make_shared<ReshapedTable>(std::move(base), std::move(origins));
}

TablePtr chained_table(std::vector<Field> fields, std::vector<TablePtr> tables) {
  return std::make_shared<ChainedTable>(std::move(fields), std::move(tables));
}

Columns read_rows_at(const Table& table, std::span<const int64_t> positions) {
  Columns all{.num_rows = positions.size()};
  std::vector<std::vector<Vector>> pieces(table.fields().size());
  while (!positions.empty()) {
    const auto first = static_cast<size_t>(positions.front());
    const auto part = std::ranges::upper_bound(table.parts(), first, {}, &RowRange::end);
    if (part == table.parts().end()) fail("the table has no row ", first);
    const auto end = static_cast<int64_t>(std::min(first + kReadRows, part->end));
    const size_t count = std::ranges::lower_bound(positions, end) - positions.begin();
    const RowRange rows{first, static_cast<size_t>(positions[count - 1]) + 1};
    const Buffer flags = Buffer::zeroed(rows.size());
    for (const int64_t row : positions.first(count)) flags.as()[row - first] = 1;
    const Selection chosen = Selection::from_bytes(flags.as(), rows.size());
    const Columns batch = read_in_part(table, part - table.parts().begin(), rows, &chosen);
    for (size_t i = 0; i < pieces.size(); ++i) pieces[i].push_back(flatten(batch.vectors[i]));
    positions = positions.subspan(count);
  }
  for (size_t i = 0; i < pieces.size(); ++i)
    all.vectors.push_back(concat(table.fields()[i].type, std::move(pieces[i])));
  return all;
}

void read_batches(const Table& table, const std::function<void(const Columns&)>& take) {
  for (size_t part = 0; part < table.parts().size(); ++part) {
    const RowRange rows = table.parts()[part];
    for (size_t row = rows.begin; row < rows.end; row += kReadRows)
      take(read_in_part(table, part, {row, std::min(row + kReadRows, rows.end)}, nullptr));
  }
}

}  // namespace kote::stored
