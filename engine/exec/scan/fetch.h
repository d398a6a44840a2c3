#pragma once

#include "exec/run.h"

namespace kote {

/// The columns that `plan`, a Fetch, adds for the rows at `positions`, which are distinct.
std::vector<Vector> fetch_columns(const Plan& plan, const Vector& positions, Run& run);

}  // namespace kote
