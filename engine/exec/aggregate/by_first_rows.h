#pragma once

#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// What `aggregate_by_first_rows` takes for each row, besides its inputs and its result.
inline constexpr size_t kFirstRowsBytesPerRow = 24;

/// For rows that are nearly all groups of their own. `rows` holds the inputs of the aggregate's
/// layout. The groups come in order of first appearance.
Columns aggregate_by_first_rows(Columns rows, Aggregate aggregate, Run& run);

}  // namespace kote
