#pragma once

#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// The pipeline gives the values of `top.keys`, then the columns to return.
Columns top_rows(Pipeline& pipeline, const TopK& top, Run& run);

}  // namespace kote
