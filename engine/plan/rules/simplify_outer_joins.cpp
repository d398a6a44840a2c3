// An outer join need not pad rows with missing values if a condition above rejects all such rows.
#include <algorithm>

#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

bool is_missing_literal(const ExprPtr& expr) {
  return expr->is_literal() && expr->literal.mask() != nullptr;
}

/// Whether some term is not true of any row in which all of `columns` are missing.
bool rejects_missing(const Terms& terms, const ColumnSet& columns) {
  Rewriter pad([&](const ExprPtr& part) {
    const bool passes_masks = part->is_lookup() || (part->function && !part->function->reads_masks);
    const bool is_missing =
        (part->is_column() && columns.contains(part->column)) ||
        (passes_masks && std::ranges::any_of(part->arguments, is_missing_literal)) ||
        (part->calls("only_if") && is_missing_literal(part->arguments.front()));
    return is_missing ? literal(Vector::missing(part->type)) : part;
  });
  return std::ranges::any_of(terms, [&](const ExprPtr& term) {
    return !BoundsEvaluator(pad(term))([](ColumnId) { return Bounds(); }).may_be_true();
  });
}

bool has_outer_join(const Plan& plan) {
  const auto* join = plan.as<Join>();
  return (join != nullptr && (join->kind == JoinKind::kLeft || join->kind == JoinKind::kFull)) ||
         std::ranges::any_of(plan.inputs(), has_outer_join);
}

Plan simplify_under(const Plan& plan, Terms required);

Plan simplify_join(const Plan& plan, const Terms& required) {
  Join join = *plan.as<Join>();
  std::vector<Plan> sides = plan.inputs();
  const auto needs = [&](const Plan& side) {
    return rejects_missing(required, columns_of(side.columns()));
  };
  if (join.kind == JoinKind::kFull && needs(sides[0])) join.kind = JoinKind::kLeft;
  if (join.kind == JoinKind::kLeft && needs(sides[1])) join.kind = JoinKind::kInner;
  if (join.kind == JoinKind::kFull && join.any_order && needs(sides[1])) {
    std::swap(sides[0], sides[1]);
    std::swap(join.left_keys, join.right_keys);
    join.kind = JoinKind::kLeft;
    join.right_columns = sides[1].columns();
  }

  Terms to_match = terms_of(join.residual);
  for (size_t i = 0; i < join.left_keys.size() && !join.matches_missing; ++i)
    to_match.push_back(call("eq", {join.left_keys[i], join.right_keys[i]}));
  const bool is_inner = join.kind == JoinKind::kInner;
  Terms of_left = required;
  Terms of_right = to_match;
  if (is_inner || join.kind == JoinKind::kSemi)
    of_left.insert(of_left.end(), to_match.begin(), to_match.end());
  if (is_inner) of_right = of_left;
  if (join.kind == JoinKind::kFull || join.as_of) of_left = of_right = {};
  return Plan(std::move(join),
              {simplify_under(sides[0], of_left), simplify_under(sides[1], of_right)});
}

/// Rows of `plan` are of no use unless all of `required` are true.
Plan simplify_under(const Plan& plan, Terms required) {
  if (!has_outer_join(plan)) return plan;
  if (plan.as<Join>() != nullptr) return simplify_join(plan, required);
  if (const auto* filter = plan.as<Filter>()) {
    required.insert(required.end(), filter->terms.begin(), filter->terms.end());
  } else if (const auto* project = plan.as<Project>()) {
    // Columns from elsewhere may have the ids of some that the projection hides.
    const ColumnSet own = columns_of(plan.columns());
    Rewriter define = inline_definitions(*project);
    Rewriter substitute([&](const ExprPtr& part) {
      if (!part->is_column()) return part;
      return own.contains(part->column) ? define(part) : new_column("", part->type);
    });
    for (ExprPtr& term : required) term = substitute(term);
    std::erase_if(required, [](const ExprPtr& term) { return term->depth > kMaxDepth; });
  } else if (plan.as<Sort>() == nullptr) {
    required.clear();
  }
  return plan.map_inputs([&](const Plan& input) { return simplify_under(input, required); });
}

}  // namespace

Plan simplify_outer_joins(const Plan& root) { return simplify_under(root, {}); }

}  // namespace kote
