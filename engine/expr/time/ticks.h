// What the time kernels share: overflow and bounds.
#pragma once

#include "expr/function.h"
#include "expr/time/units.h"

namespace kote {

inline int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

inline int64_t wrapping_mul(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

/// NaT if either is, or on overflow. It has no branch, so loops over it are vectorised.
inline int64_t add_ticks(int64_t a, int64_t b) {
  const int64_t sum = wrapping_add(a, b);
  const bool overflows = ((a ^ sum) & (b ^ sum)) < 0;
  return (overflows | (a == kNaT) | (b == kNaT)) != 0 ? kNaT : sum;
}

/// NaT stays NaT.
inline int64_t negate_ticks(int64_t ticks) { return wrapping_mul(ticks, -1); }

inline std::optional<Type> same_time_type(ArgumentTypes types) {
  return types.size() == 1 && types[0].has_nat() ? std::optional(types[0]) : std::nullopt;
}

/// Bounds of a function of `in`, given the ends that `lowest` and `highest` make of its ends.
Bounds mapped_bounds(const Bounds& in, auto lowest, auto highest) {
  if (!in.range) return {};
  const int64_t min = lowest(std::get<int64_t>(in.range->min));
  const int64_t max = highest(std::get<int64_t>(in.range->max));
  if (min == kNaT || max == kNaT) return {};
  return {Bounds::Range{min, max}, in.may_be_missing, in.may_be_present};
}

}  // namespace kote
