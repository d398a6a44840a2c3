// Sort(a, Sort(b, in)) => Sort(a then b, in): under a stable sort, the earlier order breaks ties.
// A sort below an aggregate that does not depend on order is dropped.
#include <algorithm>

#include "plan/aggregate_functions.h"
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> merge_sorts(const Plan& plan) {
  const auto* inner = plan.inputs().size() == 1 ? plan.input().as<Sort>() : nullptr;
  if (inner == nullptr) return std::nullopt;
  const Plan& unsorted = plan.input().input();
  if (const auto* aggregate = plan.as<Aggregate>()) {
    const auto depends_on_order = [](const AggregateCall& call) {
      return aggregate_function(call.function).depends_on_order;
    };
    if (aggregate->keep_order && !aggregate->keys.empty()) return std::nullopt;
    if (std::ranges::any_of(aggregate->calls, depends_on_order)) return std::nullopt;
    return unsorted.then(*aggregate);
  }
  const auto* outer = plan.as<Sort>();
  if (outer == nullptr) return std::nullopt;
  Sort merged = *outer;
  for (const SortKey& key : inner->keys) {
    const auto has_same_value = [&](const SortKey& other) { return other.value == key.value; };
    if (std::ranges::none_of(outer->keys, has_same_value)) merged.keys.push_back(key);
  }
  return unsorted.then(std::move(merged));
}

}  // namespace kote
