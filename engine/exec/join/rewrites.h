// Joins put in terms of simpler ones. Each may compute an input whole, since it then uses it twice.
#pragma once

#include "exec/run.h"

namespace kote {

/// A left join, then the right rows that an anti join keeps.
Plan split_full_join(const Plan& plan, Run& run);

/// Computes the left side, and narrows the right one to its keys.
Plan start_from_left(const Plan& plan, Run& run);

/// Has the columns of `plan`, and runs nothing.
Plan without_rows(const Plan& plan);

}  // namespace kote
