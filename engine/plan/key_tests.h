#pragma once

#include <functional>

#include "plan/plan.h"

namespace kote {

/// A place where rows can be dropped by their key.
struct KeyPlace {
  /// The key, as it is written there.
  ExprPtr key;
  /// Whether a row that is dropped there spares a join, a sort or an aggregate some work.
  bool spares_work = false;
  /// Whether the test must treat all rows of one key alike, since they are combined above.
  bool must_be_steady = false;
  size_t joins_passed = 0;
};

/// For a `plan` whose rows are of no use unless their `key` passes a test: drops others as early as
/// possible, and also the rows that only they would be joined with. `test` gives the term for each
/// place, or null. Rows that fail it may remain, with arbitrary values in their other columns.
///
/// If `num_passing` keys are few among those of a large cache, it is not filled, but left out.
Plan with_key_test(const Plan& plan, const ExprPtr& key,
                   const std::function<ExprPtr(const KeyPlace&)>& test,
                   size_t num_passing = kAllRows);

}  // namespace kote
