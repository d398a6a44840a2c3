// Lets a join give its rows in any order where nothing above can tell, as under most aggregates.
// A sort in such a place is dropped.
#include <algorithm>

#include "plan/aggregate_functions.h"
#include "plan/rules/rules.h"

namespace kote {
namespace {

enum class RowOrder : uint8_t {
  kSeen,
  /// As for the left side of SQL's join, whose order still shows in most results.
  kNotPromised,
  kUnseen,
};

Plan freed(const Plan& plan, RowOrder order) {
  using enum RowOrder;
  if (plan.as<Sort>() != nullptr && order == kUnseen) return freed(plan.input(), order);
  if (const auto* original = plan.as<Join>()) {
    Join join = *original;
    if (join.any_order) order = std::max(order, kNotPromised);
    join.any_order = order != kSeen;
    const RowOrder of_matches = join.kind == JoinKind::kFirst ? kSeen : order;
    return Plan(join, {freed(plan.input(), order),
                       freed(plan.inputs().back(), join.only_filters() ? kUnseen : of_matches)});
  }
  if (const auto* aggregate = plan.as<Aggregate>()) {
    order = ignores_order(*aggregate) ? kUnseen : kSeen;
  } else if (plan.as<Filter>() == nullptr && plan.as<Project>() == nullptr &&
             plan.as<Concat>() == nullptr) {
    order = kSeen;
  }
  return plan.map_inputs([&](const Plan& input) { return freed(input, order); });
}

}  // namespace

Plan free_row_order(const Plan& root) {
  return freed(root, root.columns().empty() ? RowOrder::kUnseen : RowOrder::kSeen);
}

}  // namespace kote
