// Sums over the elements of two vectors, in double precision.
//
// Element i goes to lane i mod 16, and the lanes are then added as a tree. That order is part of
// the source, so a sum has the same bits whichever instructions compute it.
#pragma once

#include <utility>

#include "expr/sql/vectors/float_arrays.h"

namespace kote::sql {

/// `add(first, second, x, y)` adds the terms of one pair of elements to two sums. It is called with
/// doubles and with vectors of them. `ahead` is as many bytes as `left`, which are needed soon.
template <class T, class Add>
std::pair<double, double> lane_sums(FloatArray<T> left, const double* right, const char* ahead,
                                    Add add) {
  using Four [[gnu::vector_size(4 * sizeof(double))]] = double;
  constexpr size_t kLanes = 16;
  constexpr size_t kCacheLine = 64;
  Four firsts[4] = {};   // NOLINT(*-c-arrays): a template argument would lose the attribute.
  Four seconds[4] = {};  // NOLINT(*-c-arrays)
  size_t i = 0;
  for (; i + kLanes <= left.size(); i += kLanes) {
    for (size_t byte = 0; byte < kLanes * sizeof(T); byte += kCacheLine)
      __builtin_prefetch(ahead + (i * sizeof(T)) + byte);
#pragma GCC unroll 4
    for (size_t part = 0; part < 4; ++part) {
      const size_t at = i + (4 * part);
      const Four x = {left[at], left[at + 1], left[at + 2], left[at + 3]};
      const Four y = {right[at], right[at + 1], right[at + 2], right[at + 3]};
      add(firsts[part], seconds[part], x, y);
    }
  }
  const Four a = (firsts[0] + firsts[1]) + (firsts[2] + firsts[3]);
  const Four b = (seconds[0] + seconds[1]) + (seconds[2] + seconds[3]);
  double first = (a[0] + a[2]) + (a[1] + a[3]);
  double second = (b[0] + b[2]) + (b[1] + b[3]);
  for (; i < left.size(); ++i) add(first, second, double{left[i]}, right[i]);
  return {first, second};
}

}  // namespace kote::sql
