#pragma once

#include <cmath>

#include "plan/table.h"

namespace kote {

/// The sum of a range of rows whose ends only move forward. NaN is skipped.
///
/// It rounds as pandas does, since scripts compare moving averages with each other and a tie must
/// fall the same way. The bits depend on all rows since the last range that overlapped no other.
class SlidingTotal {
 public:
  struct State {
    double count = 0;
    double negatives = 0;
    double sum = 0;
    double latest = 0;
    /// How many values in a row equal `latest`.
    double repeats = 0;

    double total() const {
      if (count == 0) return 0;
      return repeats >= count ? latest * count : sum;
    }
    double mean() const {
      if (count == 0) return sentinel<double>();
      if (repeats >= count) return latest;
      const double quotient = sum / count;
      const bool has_wrong_sign =
          quotient < 0 ? negatives == 0 : negatives == count && quotient > 0;
      return has_wrong_sign ? 0 : quotient;
    }
  };

  explicit SlidingTotal(const double* values) : values_(values) {}

  State move_to(RowRange rows) {
    if (rows.begin >= held_.end) {
      state_ = {};
      entering_excess_ = leaving_excess_ = 0;
      held_ = {rows.begin, rows.begin};
    }
    for (; held_.begin < rows.begin; ++held_.begin) {
      const double value = values_[held_.begin];
      if (!std::isnan(value)) add(value, -1, leaving_excess_);
    }
    for (; held_.end < rows.end; ++held_.end) {
      const double value = values_[held_.end];
      if (std::isnan(value)) continue;
      add(value, 1, entering_excess_);
      state_.repeats = value == state_.latest ? state_.repeats + 1 : 1;
      state_.latest = value;
    }
    return state_;
  }

 private:
  /// Kahan's addition of the value, `times` 1 or -1.
  void add(double value, double times, double& excess) {
    const double corrected = (times * value) - excess;
    const double sum = state_.sum + corrected;
    excess = (sum - state_.sum) - corrected;
    state_.sum = sum;
    state_.count += times;
    state_.negatives += std::signbit(value) ? times : 0;
  }

  const double* values_;
  RowRange held_{0, 0};
  State state_;
  double entering_excess_ = 0;
  double leaving_excess_ = 0;
};

}  // namespace kote
