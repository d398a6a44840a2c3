// Window(Window(in)) => Window(in), so that rows are put into their partitions once. The keys must
// be the same, and the upper calls must not need the lower ones.
#include <algorithm>

#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> merge_windows(const Plan& plan) {
  const auto* upper = plan.as<Window>();
  const auto* lower = upper != nullptr ? plan.input().as<Window>() : nullptr;
  if (lower == nullptr || upper->keys != lower->keys) return std::nullopt;
  const ColumnSet used = columns_of(plan.exprs());
  const auto is_used = [&](const WindowCall& call) { return used.contains(call.column->column); };
  if (std::ranges::any_of(lower->calls, is_used)) return std::nullopt;
  Window merged = *lower;
  merged.calls.insert(merged.calls.end(), upper->calls.begin(), upper->calls.end());
  return plan.input().input().then(std::move(merged));
}

}  // namespace kote
