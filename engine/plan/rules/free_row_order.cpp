// Lets a join give its rows in any order where nothing above can tell, as under most aggregates.
#include <algorithm>

#include "plan/aggregate_functions.h"
#include "plan/rules/rules.h"

namespace kote {
namespace {

bool ignores_order(const Aggregate& aggregate) {
  const auto depends_on_order = [](const AggregateCall& call) {
    return aggregate_function(call.function).depends_on_order;
  };
  return (!aggregate.keep_order || aggregate.keys.empty()) &&
         std::ranges::none_of(aggregate.calls, depends_on_order);
}

Plan freed(const Plan& plan, bool is_free) {
  if (const auto* original = plan.as<Join>()) {
    Join join = *original;
    join.any_order |= is_free;
    const bool is_right_free =
        join.only_filters() || (join.any_order && join.kind != JoinKind::kFirst);
    return Plan(join,
                {freed(plan.input(), join.any_order), freed(plan.inputs().back(), is_right_free)});
  }
  const bool keeps_order =
      plan.as<Filter>() != nullptr || plan.as<Project>() != nullptr || plan.as<Concat>() != nullptr;
  const auto* aggregate = plan.as<Aggregate>();
  const bool is_free_below =
      aggregate != nullptr ? ignores_order(*aggregate) : is_free && keeps_order;
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(freed(input, is_free_below));
  return plan.with_inputs(std::move(inputs));
}

}  // namespace

Plan free_row_order(const Plan& root) { return freed(root, root.columns().empty()); }

}  // namespace kote
