#pragma once

#include <vector>

#include "column/array.h"
#include "plan/table.h"

namespace kote {

/// Whole columns of equal length. There may be rows but no columns.
struct Columns {
  size_t num_rows = 0;
  std::vector<Vector> vectors = {};

  Columns slice(RowRange rows) const;
};

TablePtr array_table(std::string description, std::vector<Field> fields,
                     std::vector<ArrayPtr> arrays, size_t num_rows);
TablePtr memory_table(std::vector<Field> fields, Columns columns);

std::unique_ptr<ColumnCursor> array_cursor(ArrayPtr array);

}  // namespace kote
