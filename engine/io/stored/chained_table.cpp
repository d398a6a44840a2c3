#include "io/stored/chained_table.h"

namespace kote::stored {
namespace {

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

}  // namespace

TablePtr chained_table(std::vector<Field> fields, std::vector<TablePtr> tables) {
  return std::make_shared<ChainedTable>(std::move(fields), std::move(tables));
}

}  // namespace kote::stored
