#pragma once

#include "exec/pipeline.h"
#include "plan/held_rows.h"

namespace kote {

/// `columns` of the pipeline's rows, sorted. Each thread sorts as many consecutive rows as it has
/// room for and writes them as a run; the runs are merged as they are read.
SpilledRows sort_on_disk(Pipeline& pipeline, std::span<const SortKey> keys,
                         std::span<const ExprPtr> columns, Run& run);

}  // namespace kote
