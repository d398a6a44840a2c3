#include "plan/memory_table.h"

namespace kote {
namespace {

class ArrayCursor final : public ColumnCursor {
 public:
  explicit ArrayCursor(ArrayPtr array) : array_(std::move(array)) {}

  Vector read(RowRange rows, const Selection* chosen) override {
    if (chosen == nullptr) return array_->slice(rows.begin, rows.size());
    // Slicing strings converts every row, so picking them out pays much sooner.
    const size_t sparse = rows.size() / (array_->type().is_string() ? 2 : 32);
    if (chosen->count() > sparse) return chosen->apply(array_->slice(rows.begin, rows.size()));
    const Buffer positions = Buffer::of<int64_t>(chosen->count());
    auto* next = positions.as<int64_t>();
    chosen->for_each([&](size_t row) { *next++ = static_cast<int64_t>(rows.begin + row); });
    return array_->take({positions.as<int64_t>(), chosen->count()});
  }

 private:
  ArrayPtr array_;
};

class MemoryTable final : public Table {
 public:
  MemoryTable(std::string description, std::vector<Field> fields, std::vector<ArrayPtr> arrays,
              size_t num_rows)
      : description_(std::move(description)),
        fields_(std::move(fields)),
        arrays_(std::move(arrays)) {
    if (num_rows != 0) parts_.push_back({0, num_rows});
  }

  std::string describe() const override { return description_; }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return true; }
  std::unique_ptr<ColumnCursor> open(size_t /*part*/, size_t field,
                                     size_t& /*bytes_read*/) const override {
    return array_cursor(arrays_.at(field));
  }

 private:
  std::string description_;
  std::vector<Field> fields_;
  std::vector<ArrayPtr> arrays_;
  std::vector<RowRange> parts_;
};

}  // namespace

Columns Columns::slice(RowRange rows) const {
  Columns part{.num_rows = rows.size()};
  for (const Vector& vector : vectors)
    part.vectors.push_back(vector.slice(rows.begin, rows.size()));
  return part;
}

TablePtr array_table(std::string description, std::vector<Field> fields,
                     std::vector<ArrayPtr> arrays, size_t num_rows) {
  return std::make_shared<MemoryTable>(std::move(description), std::move(fields), std::move(arrays),
                                       num_rows);
}

TablePtr memory_table(std::vector<Field> fields, Columns columns) {
  std::vector<ArrayPtr> arrays;
  for (Vector& vector : columns.vectors)
    arrays.push_back(std::make_shared<VectorArray>(std::move(vector)));
  return array_table("memory", std::move(fields), std::move(arrays), columns.num_rows);
}

std::unique_ptr<ColumnCursor> array_cursor(ArrayPtr array) {
  return std::make_unique<ArrayCursor>(std::move(array));
}

}  // namespace kote
