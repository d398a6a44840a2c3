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
  MemoryTable(std::vector<Field> fields, Columns columns)
      : fields_(std::move(fields)), vectors_(std::move(columns.vectors)) {
    if (columns.num_rows != 0) parts_.push_back({0, columns.num_rows});
  }

  std::string describe() const override { return "memory"; }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return true; }
  std::unique_ptr<ColumnCursor> open(size_t /*part*/, size_t field,
                                     size_t& /*bytes_read*/) const override {
    return array_cursor(std::make_shared<VectorArray>(vectors_[field]));
  }

 private:
  std::vector<Field> fields_;
  std::vector<Vector> vectors_;
  std::vector<RowRange> parts_;
};

}  // namespace

TablePtr memory_table(std::vector<Field> fields, Columns columns) {
  return std::make_shared<MemoryTable>(std::move(fields), std::move(columns));
}

std::unique_ptr<ColumnCursor> array_cursor(ArrayPtr array) {
  return std::make_unique<ArrayCursor>(std::move(array));
}

}  // namespace kote
