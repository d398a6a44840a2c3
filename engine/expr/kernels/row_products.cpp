#include "expr/kernels/row_products.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "column/cpu.h"

namespace kote {
namespace {

constexpr size_t kProductLanes = 4;
/// A tile's sums stay in registers, so each value that is loaded serves this many products.
constexpr size_t kTile = 3;

using ProductLanes = double __attribute__((vector_size(kProductLanes * sizeof(double))));
using TileRows = std::array<const double*, kTile>;
using Tile = std::array<double, kTile * kTile>;

Tile multiply_tile(TileRows left, TileRows right, size_t length) {
  std::array<ProductLanes, kTile * kTile> sums{};
  const size_t whole = length - (length % kProductLanes);
  for (size_t k = 0; k < whole; k += kProductLanes) {
#pragma GCC unroll 9
    for (size_t cell = 0; cell < sums.size(); ++cell) {
      ProductLanes x;
      ProductLanes y;
      std::memcpy(&x, left[cell / kTile] + k, sizeof(x));
      std::memcpy(&y, right[cell % kTile] + k, sizeof(y));
      sums[cell] += x * y;
    }
  }
  Tile tile;
#pragma GCC unroll 9
  for (size_t cell = 0; cell < sums.size(); ++cell)
    tile[cell] = (sums[cell][0] + sums[cell][1]) + (sums[cell][2] + sums[cell][3]);
  for (size_t cell = 0; cell < tile.size(); ++cell) {
    for (size_t k = whole; k < length; ++k)
      tile[cell] += left[cell / kTile][k] * right[cell % kTile][k];
  }
  return tile;
}

/// Past the last row, that row is repeated.
TileRows tile_rows(MatrixRows rows, size_t first, size_t length) {
  TileRows starts;
  for (size_t i = 0; i < kTile; ++i)
    starts[i] = rows.values + (std::min(first + i, rows.count - 1) * length);
  return starts;
}

}  // namespace

void multiply_rows(MatrixRows left, MatrixRows right, size_t length, double* out) {
  const bool is_symmetric = left.values == right.values && left.count == right.count;
  for (size_t top = 0; top < left.count; top += kTile) {
    for (size_t first = is_symmetric ? top : 0; first < right.count; first += kTile) {
      const Tile tile =
          vectorized([](auto... operands) { return multiply_tile(operands...); },
                     tile_rows(left, top, length), tile_rows(right, first, length), length);
      for (size_t cell = 0; cell < tile.size(); ++cell) {
        const size_t i = top + (cell / kTile);
        const size_t j = first + (cell % kTile);
        if (i >= left.count || j >= right.count) continue;
        out[(i * right.count) + j] = tile[cell];
        if (is_symmetric) out[(j * right.count) + i] = tile[cell];
      }
    }
  }
}

}  // namespace kote
