#pragma once

#include "exec/run.h"
#include "io/sql_arrow/arrow_chunk.h"
#include "plan/memory_table.h"

namespace kote::sql {

/// Each column's chunks, which need not line up with another's.
using ArrowColumns = std::vector<std::vector<ArrowChunk>>;

/// Optimises and runs `plan`, which ends in a Project.
ArrowColumns query_to_arrow(const Plan& plan, std::span<const SqlType> types, TextLayout layout,
                            Run& run);

/// The same for batches that are computed already. Every `chunk_rows` rows or so make a chunk.
ArrowColumns batches_to_arrow(std::vector<Columns> batches, size_t chunk_rows,
                              std::span<const SqlType> types, TextLayout layout, Run& run);

}  // namespace kote::sql
