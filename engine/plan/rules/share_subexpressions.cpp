// Makes equal expressions one object, which a pipeline evaluates once per batch, and computes
// equal aggregates once.
#include <map>
#include <tuple>

#include "expr/interning.h"
#include "plan/rules/rules.h"

namespace kote {
namespace {

Plan share_aggregates(const Plan& plan, const Aggregate& aggregate) {
  Aggregate distinct{aggregate.keys, {}, aggregate.keep_order};
  Project copies;
  for (const Definition& key : aggregate.keys)
    copies.definitions.push_back({key.column, key.column});
  std::map<std::tuple<std::string, std::vector<ExprPtr>, double>, ExprPtr> firsts;
  for (const AggregateCall& call : aggregate.calls) {
    const auto [first, is_new] =
        firsts.try_emplace({call.function, call.arguments, call.parameter}, call.column);
    if (is_new) distinct.calls.push_back(call);
    copies.definitions.push_back({call.column, first->second});
  }
  if (distinct.calls.size() == aggregate.calls.size()) return plan;
  return plan.input().then(std::move(distinct)).then(std::move(copies));
}

Plan share(const Plan& plan, Rewriter& intern) {
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(share(input, intern));
  Plan shared(rewrite_exprs(plan.op(), intern), std::move(inputs));
  if (const auto* aggregate = shared.as<Aggregate>()) return share_aggregates(shared, *aggregate);
  return shared.as<Project>() != nullptr ? defer_projections(shared).value_or(shared) : shared;
}

}  // namespace

Plan share_subexpressions(const Plan& root) {
  Rewriter intern = interning();
  return share(root, intern);
}

}  // namespace kote
