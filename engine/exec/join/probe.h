// A join computes its right side whole, and streams its left side past it. Finding a left row's
// match is then an expression like any other, so it is done once per dictionary entry, and columns
// of either side are read only for the rows that survive.
#pragma once

#include "exec/join/matches.h"

namespace kote {

/// What is left of a join once its right side is ready.
struct Probe {
  /// The rows to stream.
  Plan input;
  /// Optional: rows are kept only where this is true.
  ExprPtr condition = {};
  /// Optional: implied by `condition`, in terms that statistics can test.
  ExprPtr hint = {};
  /// The right columns.
  std::vector<Definition> columns = {};

  /// Set if a row may have several matches. It is then repeated for each of those of `key`, whose
  /// right row is in the column `match`. A row without any is dropped, or kept with a match of -1.
  std::shared_ptr<const Matches> matches = {};
  ExprPtr key = {};
  ExprPtr match = {};
  bool keeps_unmatched = false;
};

/// `plan` is a Join.
Probe prepare_join(const Plan& plan, Run& run);

}  // namespace kote
