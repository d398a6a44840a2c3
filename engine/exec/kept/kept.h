// Costly expressions that several runs need are computed once for all the rows of their scan, and
// looked up from then on. That changes speed, never results.
#pragma once

#include "exec/run.h"

namespace kote {

/// An expression is computed for all the rows of its scan once runs have computed it for half as
/// many, unless the run only returns it. On a scan of memory these can bring that forward.
struct Keeping {
  /// Rows that count as computed already.
  size_t expected_rows = 0;
  /// At once, if a run needs it for every row anyway.
  bool if_all_needed = false;
};

/// The same values, marked for keeping if they are costly. `value` must not fail on any row.
ExprPtr kept(const ExprPtr& value, Keeping keeping);

/// Computes the marked expressions that are due, and makes `query` look up all that are kept.
/// `query` is not yet optimised, and ends in a Project.
Plan with_kept_values(const Plan& query, Run& run);

}  // namespace kote
