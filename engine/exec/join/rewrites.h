// Joins put in terms of simpler ones. Each may compute an input whole, since it then uses it twice.
#pragma once

#include "exec/run.h"

namespace kote {

/// A left join, then the right rows that an anti join keeps.
Plan split_full_join(const Plan& plan, Run& run);

/// A join whose residual decides which left rows count as unmatched: an inner join finds the pairs
/// that pass, and the left rows are then joined with those by their row numbers.
Plan join_by_row_number(const Plan& plan, Run& run);

/// Rows come in left order, so the table is always built on the right. If the left side is much the
/// smaller, a table of its keys first filters the right side, which streams. Otherwise `plan`.
Plan shrink_right_side(const Plan& plan, Run& run);

}  // namespace kote
