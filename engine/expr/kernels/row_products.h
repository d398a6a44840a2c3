#pragma once

#include <cstddef>

namespace kote {

/// Rows of equal length, end to end.
struct MatrixRows {
  const double* values;
  size_t count;
};

/// Sets `out[i * right.count + j]` to the dot product of row `i` of `left` and row `j` of `right`.
/// The bits are the same on every processor.
void multiply_rows(MatrixRows left, MatrixRows right, size_t length, double* out);

}  // namespace kote
