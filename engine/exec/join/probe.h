// A join computes its right side whole, and streams its left side past it. Finding a left row's
// match is then an expression like any other, so it is done once per dictionary entry, and columns
// of either side are read only for the rows that survive.
#pragma once

#include "exec/join/matches.h"
#include "exec/reader.h"

namespace kote {

/// What a join takes for each right row, besides its columns: slots, partitions and matches.
inline constexpr size_t kJoinBytesPerRow = 28;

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

  /// Set if the join went to disk and its order is free. It gives the join's rows by itself.
  std::shared_ptr<Source> source = {};
};

/// `plan` is a Join.
Probe prepare_join(const Plan& plan, Run& run);
/// The same for a join that is not full, whatever the size of its right side.
Probe join_in_memory(const Plan& plan, Run& run);

}  // namespace kote
