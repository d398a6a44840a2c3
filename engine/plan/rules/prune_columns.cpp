// Narrows every node to the columns needed above it, and drops nodes that then do nothing.
#include "plan/rules/rules.h"

namespace kote {
namespace {

bool has_no_effect(const Plan& plan, const ColumnSet& needed) {
  if (const auto* number = plan.as<NumberRows>()) return !needed.contains(number->column->column);
  if (plan.as<Window>() != nullptr) return plan.keeping(needed).as<Window>()->calls.empty();
  if (const auto* join = plan.as<Join>(); join != nullptr && join->kind == JoinKind::kFirst) {
    return plan.keeping(needed).as<Join>()->right_columns.empty();
  }
  return plan.as<Sort>() != nullptr && needed.empty();
}

Plan prune(const Plan& plan, const ColumnSet& needed) {
  if (has_no_effect(plan, needed)) return prune(plan.input(), needed);
  const ColumnSet below = plan.needs_from_inputs(needed);
  return plan.map_inputs([&](const Plan& input) { return prune(input, below); }).keeping(needed);
}

}  // namespace

Plan prune_columns(const Plan& root) { return prune(root, columns_of(root.columns())); }

}  // namespace kote
