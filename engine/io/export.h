// Hands results to NumPy and Arrow.
#pragma once

#include <vector>

#include "exec/run.h"
#include "io/packed_text.h"
#include "plan/memory_table.h"

namespace kote {

/// A column in memory that nothing else refers to, and that no longer counts against the budget.
struct ExportedColumn {
  Type type;
  /// Of any type but strings. The mask is empty if no value is masked.
  Buffer values = {};
  Buffer mask = {};
  /// Of strings. None is empty.
  std::vector<PackedText> chunks = {};
};

struct ExportedRows {
  size_t num_rows = 0;
  std::vector<ExportedColumn> columns;
};

/// Optimises and runs `plan`, which ends in a Project. Results are copied only where they are
/// shared, such as with a cache.
ExportedRows export_query(const Plan& plan, Run& run);

/// The same for rows that are computed already.
ExportedRows export_rows(Columns rows, Run& run);

}  // namespace kote
