// Costly expressions that several runs need are computed once for all the rows of their scan, and
// looked up from then on. That changes speed, never results.
#pragma once

#include "exec/run.h"

namespace kote {

/// When to compute an expression for all rows. A run that only returns it never does.
enum class Keeping : uint8_t {
  /// Once runs have computed it for half as many rows as there are.
  kWhenPaidFor,
  /// Also at once, if its scan is of memory and the run needs it for every row anyway.
  kWhenAllNeeded,
  /// Also at once, if its scan is of memory.
  kWhenNeeded,
};

/// The same values, marked for keeping if they are costly. `value` must not fail on any row.
ExprPtr kept(const ExprPtr& value, Keeping keeping);

/// Computes the marked expressions that are due, and makes `query` look up all that are kept.
/// `query` is not yet optimised, and ends in a Project.
Plan with_kept_values(const Plan& query, Run& run);

}  // namespace kote
