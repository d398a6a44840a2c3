// Conditions as lists of terms, which are tried in order and must all be true.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/plan.h"

namespace kote {

using Terms = std::vector<ExprPtr>;

/// The operands of nested `and`s, without the guards that trying them in order makes needless.
Terms terms_of(std::span<const ExprPtr> conditions);
/// None for a null `condition`.
Terms terms_of(const ExprPtr& condition);
/// The reverse; null for no terms.
ExprPtr condition_of(std::span<const ExprPtr> terms);

/// `and` or `or` of one or more operands. Balanced, so that many do not make a deep expression.
ExprPtr connected(std::string_view connective, std::span<const ExprPtr> operands);

/// `plan` itself if there are no terms.
Plan filtered(const Plan& plan, Terms terms);

bool reads_only(const ExprPtr& expr, const ColumnSet& columns);
bool reads_any(const ExprPtr& expr, const ColumnSet& columns);

/// The columns of the keys in which all rows of a group have the very same value. Floats are not
/// among them, since both zeros are one key.
ColumnSet exact_keys(const Aggregate& aggregate);

/// That two values are the same as a join's keys are: NaN is NaN.
struct Equality {
  ExprPtr left;
  ExprPtr right;
  bool matches_missing;

  static std::optional<Equality> of(const ExprPtr& term);
  ExprPtr as_term() const;
};

/// That one number or time is at most another, where NaN is the greatest float.
struct Inequality {
  ExprPtr lesser;
  ExprPtr greater;

  /// One that `term` implies between the two sides of a join, and that may be computed for all rows
  /// of each side.
  static std::optional<Inequality> across(const ExprPtr& term, const ColumnSet& right_columns);
};

/// Queries shield such a term from some rows on purpose, as they seldom do one that may overflow.
bool may_fail_on_text(const ExprPtr& term);

/// Makes `equality`, whose sides are those of the join, one more of its keys.
void add_key(Join& join, const Equality& equality);

}  // namespace kote
