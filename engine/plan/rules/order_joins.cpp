// Takes apart each tree of joins whose row order is free, and puts it together again in the order,
// and with the build sides, that should cost the least.
#include <algorithm>

#include "plan/cost/join_search.h"
#include "plan/rules/rules.h"

namespace kote {
namespace {

bool has_free_order(const Plan& plan) {
  const auto* join = plan.as<Join>();
  return (join != nullptr && join->any_order) ||
         (plan.as<Aggregate>() == nullptr && std::ranges::any_of(plan.inputs(), has_free_order));
}

Plan ordered(const Plan& plan, Estimator& estimator) {
  const auto order_below = [&](const Plan& input) { return ordered(input, estimator); };
  if (JoinGraph::starts_at(plan)) {
    const JoinGraph graph(plan, order_below);
    return graph.assemble(cheapest_order(graph, estimator));
  }
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(order_below(input));
  if (plan.as<Window>() == nullptr || !has_free_order(plan))
    return plan.with_inputs(std::move(inputs));
  // A window's results are kept by position, and another run may choose another order.
  Window window = *plan.as<Window>();
  for (WindowCall& call : window.calls) call.slot = nullptr;
  return Plan(std::move(window), std::move(inputs));
}

}  // namespace

Plan order_joins(const Plan& root) {
  Estimator estimator;
  return ordered(root, estimator);
}

}  // namespace kote
