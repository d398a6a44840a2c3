// Hands results to NumPy and Arrow.
#pragma once

#include <vector>

#include "exec/run.h"
#include "plan/memory_table.h"

struct ArrowArray;
struct ArrowSchema;

namespace kote {

/// A column in memory that nothing else refers to, and that no longer counts against the budget.
struct ExportedColumn {
  Type type;
  size_t size = 0;
  /// For strings, Arrow's int64 offsets into `text`.
  Buffer values = {};
  /// Empty if no value is masked. For strings, Arrow's validity bitmap.
  Buffer mask = {};
  Buffer text = {};
};

/// Copies only what is shared, such as with a cache, or is not yet in the outside layout.
std::vector<ExportedColumn> export_columns(Columns columns, Run& run);

/// Describes a string column as an Arrow `large_string` array, which keeps its memory alive.
void describe_strings(const ExportedColumn& column, ArrowSchema& schema, ArrowArray& array);

}  // namespace kote
