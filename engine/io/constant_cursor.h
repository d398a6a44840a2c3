#pragma once

#include "plan/table.h"

namespace kote {

/// For a column that has one value in a part, which ends at `end_row`.
class ConstantCursor final : public ColumnCursor {
 public:
  ConstantCursor(Vector value, size_t end_row) : value_(std::move(value)), end_row_(end_row) {}

  Vector read(RowRange rows, const Selection* chosen) override {
    return value_.repeat(0, chosen != nullptr ? chosen->count() : rows.size());
  }
  std::optional<Zone> zone_at(size_t /*row*/) override {
    return Zone{end_row_, Bounds::of_constant(value_)};
  }

 private:
  Vector value_;
  size_t end_row_;
};

}  // namespace kote
