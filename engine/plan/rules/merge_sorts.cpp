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
  if (const auto* aggregate = plan.as<Aggregate>())
    return ignores_order(*aggregate) ? std::optional(unsorted.then(*aggregate)) : std::nullopt;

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
