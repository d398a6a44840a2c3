#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "column/cpu.h"

namespace kote {

/// Adds `value` to `sum`, and exactly what rounding lost to `error` (Knuth's two-sum).
template <class Doubles>
void add_compensated(Doubles& sum, Doubles& error, const Doubles& value) {
  const Doubles total = sum + value;
  const Doubles taken = total - sum;
  error += (sum - (total - taken)) + (value - taken);
  sum = total;
}

/// A float sum as good as one in twice the precision.
struct CompensatedSum {
  double sum;
  double error;

  void add(double value) { add_compensated(sum, error, value); }
  void merge(const CompensatedSum& other) {
    add(other.sum);
    error += other.error;
  }
  /// Next to an infinity the error is NaN, and means nothing.
  double value() const { return std::isfinite(error) ? sum + error : sum; }

  /// Adds `term(values[i])` for every i, in an order that is the same on every processor.
  template <class Term>
  void add_all(const double* values, size_t size, Term term) {
    constexpr size_t kLanes = 16;
    const size_t whole = size - (size % kLanes);
    const auto lanes = vectorized(
        [](const double* in, size_t count, Term term_of) {
          std::array<double, kLanes> sums{};
          std::array<double, kLanes> errors{};
          for (size_t i = 0; i < count; i += kLanes) {
#pragma GCC unroll 1
            for (size_t lane = 0; lane < kLanes; ++lane) {
              add_compensated(sums[lane], errors[lane], term_of(in[i + lane]));
            }
          }
          return std::pair(sums, errors);
        },
        values, whole, term);
    for (size_t lane = 0; lane < kLanes; ++lane) merge({lanes.first[lane], lanes.second[lane]});
    for (size_t i = whole; i < size; ++i) add(term(values[i]));
  }
};

}  // namespace kote
