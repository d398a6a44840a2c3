#pragma once

#include <optional>

#include "exec/run.h"
#include "plan/memory_table.h"

namespace kote {

/// The one row of an aggregate without keys whose quantiles may have too many values to hold.
/// It reads the input a few times instead. Nothing for any other aggregate.
std::optional<Columns> quantiles_by_passes(const Plan& input, const Aggregate& aggregate, Run& run);

}  // namespace kote
