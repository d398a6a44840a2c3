// Inequalities between the sides narrow the right rows that a left row is tried with. Each key's
// rows are sorted by a value that must not exceed the left row's, which gives the end of the range.
// The running maximum of a value that must reach the left row's gives its start.
#pragma once

#include "exec/join/matches.h"
#include "plan/terms.h"

namespace kote {

/// At least one is set, and an inequality's other operand is of the left side.
struct JoinRange {
  /// Its `lesser` is of the right side.
  std::optional<Inequality> upper;
  /// Its `greater` is.
  std::optional<Inequality> lower;

  static std::optional<JoinRange> of(const Join& join, const Plan& right);
  /// What to sort by, then what to take the running maximum of.
  std::vector<ExprPtr> right_values() const;
};

/// The right rows that each left row may match: those of its `key` in `matches`.
struct Candidates {
  std::shared_ptr<const Matches> matches;
  ExprPtr key;
};

/// Fewer of `all`, in another order. `values` are those of `range.right_values()`.
Candidates narrowed(const Candidates& all, const JoinRange& range, std::span<const Vector> values);

}  // namespace kote
