// Makes a key of each equality between the two sides of a join, in its residual or, for an inner
// join, in a filter above it.
//
// A key is computed for every row of its side, so one that can fail loses the shelter of the other
// conditions between the sides; the alternative is to try every pair. Only a key that parses text
// is left alone if the join has another.
#include <algorithm>

#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

bool take_as_key(Join& join, const ColumnSet& right_columns, const ExprPtr& term) {
  std::optional<Equality> equality = Equality::of(term);
  if (!equality || join.as_of || equality->left->is_literal() || equality->right->is_literal())
    return false;
  if (reads_any(equality->left, right_columns)) std::swap(equality->left, equality->right);
  if (reads_any(equality->left, right_columns) || !reads_any(equality->right, right_columns) ||
      !reads_only(equality->right, right_columns)) {
    return false;
  }
  if (term->can_fail && !join.left_keys.empty() && may_fail_on_text(term)) return false;
  add_key(join, *equality);
  return true;
}

/// Filters that can fail are not pushed down, so the join that `term` is for may lie deeper.
std::optional<Plan> with_deep_key(const Plan& plan, const ExprPtr& term) {
  const auto* join = plan.as<Join>();
  size_t side = 0;
  ExprPtr below = term;
  if (const auto* project = plan.as<Project>()) {
    below = inline_definitions(*project)(term);
  } else if (join != nullptr && join->kind != JoinKind::kFull) {
    const ColumnSet right_columns = columns_of(join->right_columns);
    side = reads_any(term, right_columns) ? 1 : 0;
    if (side == 1 && join->kind != JoinKind::kInner) return std::nullopt;
    if (side == 1 && !reads_only(term, right_columns)) {
      Join keyed = *join;
      return take_as_key(keyed, right_columns, term) ? std::optional(plan.with_op(keyed))
                                                     : std::nullopt;
    }
  } else if (plan.as<Filter>() == nullptr) {
    return std::nullopt;
  }
  std::vector<Plan> inputs = plan.inputs();
  const std::optional<Plan> changed = with_deep_key(inputs[side], below);
  if (!changed) return std::nullopt;
  inputs[side] = *changed;
  return plan.with_inputs(std::move(inputs));
}

/// Those of `terms` that did not become keys.
Terms take_keys(Join& join, const ColumnSet& right_columns, Terms terms) {
  std::erase_if(terms, [&](const ExprPtr& term) {
    return !term->can_fail && take_as_key(join, right_columns, term);
  });
  return terms;
}

std::optional<Plan> keys_from_filter(const Filter& filter, const Plan& joined) {
  const Terms terms = terms_of(filter.terms);
  Join join = *joined.as<Join>();
  if (join.kind == JoinKind::kInner) {
    Terms rest = take_keys(join, columns_of(join.right_columns), terms);
    if (rest.size() != terms.size()) return filtered(joined.with_op(join), std::move(rest));
  }
  for (const ExprPtr& term : terms) {
    if (!term->can_fail || !Equality::of(term)) continue;
    if (const std::optional<Plan> keyed = with_deep_key(joined, term)) {
      Terms rest = terms;
      std::erase(rest, term);
      return filtered(*keyed, std::move(rest));
    }
  }
  return std::nullopt;
}

std::optional<Plan> keys_from_residual(const Plan& plan) {
  Join join = *plan.as<Join>();
  const ColumnSet right_columns = columns_of(plan.inputs().back().columns());
  const Terms terms = terms_of(std::exchange(join.residual, nullptr));
  Terms rest = take_keys(join, right_columns, terms);
  std::erase_if(rest, [&](const ExprPtr& term) { return take_as_key(join, right_columns, term); });
  if (rest.size() == terms.size()) return std::nullopt;
  if (join.residual) rest.insert(rest.begin(), join.residual);
  join.residual = condition_of(rest);
  return plan.with_op(std::move(join));
}

}  // namespace

std::optional<Plan> find_join_keys(const Plan& plan) {
  if (const auto* join = plan.as<Join>())
    return join->residual ? keys_from_residual(plan) : std::nullopt;
  const auto* filter = plan.as<Filter>();
  if (filter == nullptr || plan.input().as<Join>() == nullptr) return std::nullopt;
  return keys_from_filter(*filter, plan.input());
}

}  // namespace kote
