// Moves each term of a join's residual to the one side that it tests, where the kind of join allows
// that. An inner join's residual becomes a filter above it, which other rules then take apart.
#include <algorithm>

#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {

std::optional<Plan> push_join_conditions(const Plan& plan) {
  const auto* original = plan.as<Join>();
  if (original == nullptr || !original->residual || original->as_of ||
      original->kind == JoinKind::kFull) {
    return std::nullopt;
  }
  Join join = *original;
  const Plan& right = plan.inputs().back();
  const Terms terms = terms_of(std::exchange(join.residual, nullptr));
  if (join.kind == JoinKind::kInner) {
    join.right_columns = right.columns();
    return filtered(plan.with_op(std::move(join)), terms);
  }
  const ColumnSet right_columns = columns_of(right.columns());
  Terms left_terms;
  Terms right_terms;
  Terms kept;
  for (const ExprPtr& term : terms) {
    if (!term->can_fail && reads_only(term, right_columns)) {
      right_terms.push_back(term);
    } else if (!term->can_fail && join.kind == JoinKind::kSemi && !reads_any(term, right_columns)) {
      left_terms.push_back(term);
    } else {
      kept.push_back(term);
    }
  }
  if (kept.size() == terms.size()) return std::nullopt;
  join.residual = condition_of(kept);
  return Plan(std::move(join), {filtered(plan.input(), left_terms), filtered(right, right_terms)});
}

}  // namespace kote
