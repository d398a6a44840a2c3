#include "plan/terms.h"

#include <algorithm>

namespace kote {
namespace {

using KnownTerms = std::unordered_set<ExprPtr>;

bool follows_from(const ExprPtr& guard, const KnownTerms& known) {
  if (known.contains(guard)) return true;
  const auto follows = [&](const ExprPtr& operand) { return follows_from(operand, known); };
  if (guard->calls("and")) return std::ranges::all_of(guard->arguments, follows);
  if (guard->calls("or")) return std::ranges::any_of(guard->arguments, follows);
  return guard->calls("coalesce") && follows(guard->arguments.front());
}

ExprPtr is_present(const ExprPtr& value) { return call("not", {call("is_missing", {value})}); }

}  // namespace

Terms terms_of(std::span<const ExprPtr> conditions) {
  Terms terms;
  for (const ExprPtr& condition : conditions) {
    if (!condition->calls("and")) {
      terms.push_back(condition);
      continue;
    }
    for (ExprPtr& term : split_conjunction(condition)) terms.push_back(std::move(term));
  }
  if (std::ranges::none_of(terms, &Expr::can_fail)) return terms;

  KnownTerms known;
  Rewriter unguard([&](const ExprPtr& part) {
    const bool is_needless = part->calls("only_if") && follows_from(part->arguments.back(), known);
    return is_needless ? part->arguments.front() : part;
  });
  for (ExprPtr& term : terms) known.insert(term = unguard(term));
  return terms;
}

Terms terms_of(const ExprPtr& condition) {
  return condition ? terms_of(std::span(&condition, 1)) : Terms();
}

ExprPtr condition_of(std::span<const ExprPtr> terms) {
  Terms safe;
  for (const ExprPtr& term : terms)
    safe.push_back(term->can_fail && !safe.empty() ? guarded(term, connected("and", safe)) : term);
  return safe.empty() ? nullptr : connected("and", safe);
}

ExprPtr connected(std::string_view connective, std::span<const ExprPtr> operands) {
  if (operands.size() == 1) return operands.front();
  const size_t half = operands.size() / 2;
  return call(connective, {connected(connective, operands.first(half)),
                           connected(connective, operands.subspan(half))});
}

Plan filtered(const Plan& plan, Terms terms) {
  return terms.empty() ? plan : plan.then(Filter{std::move(terms)});
}

bool reads_only(const ExprPtr& expr, const ColumnSet& columns) {
  return std::ranges::all_of(columns_of(expr), [&](ColumnId id) { return columns.contains(id); });
}

bool reads_any(const ExprPtr& expr, const ColumnSet& columns) {
  return std::ranges::any_of(columns_of(expr), [&](ColumnId id) { return columns.contains(id); });
}

ColumnSet exact_keys(const Aggregate& aggregate) {
  ColumnSet columns;
  for (const Definition& key : aggregate.keys) {
    if (!key.column->type.is_float()) columns.insert(key.column->column);
  }
  return columns;
}

std::optional<Equality> Equality::of(const ExprPtr& term) {
  if (term->arguments.size() != 2) return std::nullopt;
  const Type& type = term->arguments.front()->type;
  const bool has_unequal_nan = type.is_float() && !type.has_sentinel();
  const bool is_same = term->calls("is_same");
  if (!is_same && !term->calls("total_eq") && (!term->calls("eq") || has_unequal_nan))
    return std::nullopt;
  return Equality{term->arguments.front(), term->arguments.back(), is_same};
}

ExprPtr Equality::as_term() const {
  ExprPtr term = call("eq", {left, right});
  if (left->type.is_float() && !left->type.has_sentinel())
    term = call("or", {term, call("and", {call("ne", {left, left}), call("ne", {right, right})})});
  if (!matches_missing) return term;
  return call("or", {term, call("and", {call("is_missing", {left}), call("is_missing", {right})})});
}

std::optional<Inequality> Inequality::across(const ExprPtr& term, const ColumnSet& right_columns) {
  const bool is_negated = term->calls("not");
  const Expr& test = is_negated ? *term->arguments.front() : *term;
  const bool is_less = test.calls("lt") || test.calls("le");
  const bool is_greater = test.calls("gt") || test.calls("ge");
  // Only in a total order does "not less" mean "at least".
  if (!test.calls("total_lt") && (is_negated || !(is_less || is_greater))) return std::nullopt;
  Inequality found{test.arguments.front(), test.arguments.back()};
  if (is_negated || is_greater) std::swap(found.lesser, found.greater);
  const auto is_across = [&](const ExprPtr& left, const ExprPtr& right) {
    return !left->is_literal() && !reads_any(left, right_columns) &&
           reads_any(right, right_columns) && reads_only(right, right_columns);
  };
  if (found.lesser->type.is_string() || may_fail_on_text(term)) return std::nullopt;
  return is_across(found.lesser, found.greater) || is_across(found.greater, found.lesser)
             ? std::optional(found)
             : std::nullopt;
}

bool may_fail_on_text(const ExprPtr& term) {
  return any_part(term, [](const ExprPtr& part) {
    return part->function && part->function->can_fail && !part->arguments.empty() &&
           part->arguments.front()->type.is_string();
  });
}

void add_key(Join& join, const Equality& equality) {
  if (join.left_keys.empty()) join.matches_missing = equality.matches_missing;
  // A join has one rule for missing keys. Where they differ, the strict ones get a term as well.
  if (join.matches_missing != equality.matches_missing) {
    Terms terms;
    for (const ExprPtr& key : join.matches_missing ? Terms{equality.right} : join.right_keys)
      terms.push_back(is_present(key));
    if (join.residual) terms.push_back(join.residual);
    join.residual = connected("and", terms);
    join.matches_missing = true;
  }
  join.left_keys.push_back(equality.left);
  join.right_keys.push_back(equality.right);
}

}  // namespace kote
