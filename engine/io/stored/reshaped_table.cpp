#include "io/stored/reshaped_table.h"

#include "column/gather.h"
#include "io/constant_cursor.h"
#include "io/stored/value_bounds.h"

namespace kote::stored {
namespace {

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
      return std::make_unique<ConstantCursor>(*value, parts()[part].end);
    return base_->open(part, std::get<size_t>(origins_[field]), bytes_read);
  }

 private:
  TablePtr base_;
  std::vector<ColumnOrigin> origins_;
  std::vector<Field> fields_;
};

}  // namespace

TablePtr reshaped_table(TablePtr base, std::vector<ColumnOrigin> origins) {
  return std::make_shared<ReshapedTable>(std::move(base), std::move(origins));
}

}  // namespace kote::stored
