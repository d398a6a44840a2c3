// Window functions that address rows by position. They ignore partitions: the rows are sorted so
// that each partition is a range.
#pragma once

#include <span>
#include <vector>

#include "exec/run.h"

namespace kote {

/// `arguments` are whole columns in any encoding, of at least one row.
Vector over_sorted_rows(const WindowCall& call, std::vector<Vector> arguments, Run& run);

/// An aggregate over any ranges of rows. `arguments` are flat.
Vector aggregate_frames(const WindowCall& call, std::span<const Vector> arguments, Run& run);

}  // namespace kote
