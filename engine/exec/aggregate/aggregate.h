#pragma once

#include "exec/run.h"
#include "plan/held_rows.h"

namespace kote {

/// The keys of `aggregate`, then its calls, over the rows of `input`.
Columns aggregate_rows(const Plan& input, const Aggregate& aggregate, Run& run);
/// The same, by way of the disk if the groups have no room.
HeldRows hold_groups(const Plan& input, const Aggregate& aggregate, Run& run);

/// About what a group takes while it is made, without its text: its index, states and results.
size_t bytes_per_group(const Aggregate& aggregate);

}  // namespace kote
