#pragma once

#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// A pipeline's outputs for the rows that `limit` keeps. Reading stops once they are known.
Columns collect_limited(Pipeline& pipeline, const Limit& limit, Run& run);

}  // namespace kote
