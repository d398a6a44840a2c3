#pragma once

#include "exec/run.h"
#include "plan/memory_table.h"

namespace kote {

/// The keys of `aggregate`, then its calls, over the rows of `input`.
Columns aggregate_rows(const Plan& input, const Aggregate& aggregate, Run& run);

}  // namespace kote
