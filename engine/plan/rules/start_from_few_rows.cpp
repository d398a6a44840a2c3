// A join's table is always built on the right. If the left side has few of the keys that the right
// one has, it is computed first, and the right side is narrowed to its keys as it is read.
#include "plan/cost/estimator.h"
#include "plan/rules/rules.h"

namespace kote {
namespace {

bool gains_from_left_keys(const Plan& plan, Estimator& estimator) {
  const Join& join = *plan.as<Join>();
  if (join.left_keys.empty() || join.as_of || join.kind == JoinKind::kFull) return false;
  const double left_rows = estimator.rows(plan.input());
  for (size_t i = 0; i < join.left_keys.size(); ++i) {
    const Spread right = estimator.spread(plan.inputs().back(), join.right_keys[i]);
    if (left_rows > right.table_rows / 4) continue;
    const Spread left = estimator.spread(plan.input(), join.left_keys[i]);
    if (std::min(left_rows, left.distinct) < right.distinct / 2) return true;
  }
  return false;
}

Plan started(const Plan& plan, Estimator& estimator) {
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(started(input, estimator));
  const auto* join = plan.as<Join>();
  // The sides of a free inner join are already the right way round.
  if (join == nullptr || (join->any_order && join->kind == JoinKind::kInner) ||
      !gains_from_left_keys(plan, estimator)) {
    return plan.with_inputs(std::move(inputs));
  }
  Join changed = *join;
  changed.starts_left = true;
  return Plan(std::move(changed), std::move(inputs));
}

}  // namespace

Plan start_from_few_rows(const Plan& root) {
  Estimator estimator;
  return started(root, estimator);
}

}  // namespace kote
