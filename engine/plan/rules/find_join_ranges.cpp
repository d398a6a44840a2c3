// Moves inequalities between the sides of a free inner join from the filter above it into its
// residual, where they narrow the pairs that are tried.
#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {

std::optional<Plan> find_join_ranges(const Plan& plan) {
  const auto* original = plan.as<Filter>() != nullptr ? plan.input().as<Join>() : nullptr;
  if (original == nullptr || original->kind != JoinKind::kInner || !original->any_order ||
      original->residual) {
    return std::nullopt;
  }
  const ColumnSet right_columns = columns_of(original->right_columns);
  Terms ranges;
  Terms rest;
  for (const ExprPtr& term : terms_of(plan.as<Filter>()->terms)) {
    const bool is_shielded = term->can_fail && !(rest.empty() && original->left_keys.empty());
    (!is_shielded && Inequality::across(term, right_columns) ? ranges : rest).push_back(term);
  }
  if (ranges.empty()) return std::nullopt;
  Join join = *original;
  join.residual = condition_of(ranges);
  return filtered(plan.input().with_op(std::move(join)), std::move(rest));
}

}  // namespace kote
