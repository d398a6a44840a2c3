// Estimates of the memory that rows take, quick enough to make for every batch.
#pragma once

#include <span>

#include "column/memory_budget.h"
#include "exec/run.h"

namespace kote {

/// Of the strings that are too long to lie in their values.
size_t text_weight(const Vector& strings);
/// With every value written out, and its text.
size_t flat_weight(const Vector& values);
/// As it is, given that batches share a small dictionary.
size_t held_weight(const Vector& values);
/// The same, with that dictionary unless it is the `last` one, which it then becomes.
size_t held_weight(const Vector& values, const Vector*& last);
/// Of one row, without its text.
size_t row_width(std::span<const ExprPtr> values);

/// Any budget has room for about a morsel, since dividing work further saves nothing.
inline size_t least_room(const Run& run) { return run.settings().morsel_rows * 32; }
inline Room operator_room(const Run& run) { return Room(least_room(run)); }

/// What the rows take at `bytes_per_row`, or a size that nothing allows.
inline size_t saturated_bytes(size_t num_rows, size_t bytes_per_row) {
  return std::min(num_rows, (SIZE_MAX / 4) / (bytes_per_row + 1)) * bytes_per_row;
}

}  // namespace kote
