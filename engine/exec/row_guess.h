#pragma once

#include "plan/plan.h"

namespace kote {

/// Sizes that cost nothing to find: as if filters kept every row, joins repeated none, and
/// aggregates left very few.
struct RowGuess {
  /// The rows that a plan gives.
  size_t given = 0;
  /// Those that its pipelines scan, of tables and of what its operators compute whole.
  size_t scanned = 0;
};

RowGuess guess_rows(const Plan& plan);

}  // namespace kote
