#pragma once

#include <functional>

#include "column/array.h"
#include "plan/table.h"

namespace kote {

/// A stored column that someone else decodes, such as a nested one.
struct SuppliedField {
  /// Gives a row group's values in batches, and then null.
  using Batches = std::function<ArrayPtr()>;

  Field field;
  /// Called from any thread.
  std::function<Batches(size_t file, size_t row_group)> open;

  /// Holds one batch at a time.
  std::unique_ptr<ColumnCursor> cursor(size_t file, size_t row_group, size_t first_row) const;
};

}  // namespace kote
