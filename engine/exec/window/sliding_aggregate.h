#pragma once

#include "column/growing_array.h"
#include "plan/table.h"

namespace kote {

/// The `State` of a range of rows whose ends only move forward. NaN is skipped.
///
/// Nothing is ever subtracted, so a value that has left the range leaves no rounding error behind.
/// The range is cut in two: the later part is one state, and the earlier part has a state for each
/// of its suffixes. Once the earlier part is used up, the later takes its place.
template <class State>
class SlidingAggregate {
 public:
  explicit SlidingAggregate(const double* values) : values_(values) {}

  State move_to(RowRange rows) {
    if (rows.begin > middle_) {
      middle_ = end_ = std::max(end_, rows.begin);
      later_ = {};
      suffixes_.clear();
      State* next = suffixes_.extend(middle_ - rows.begin);
      State suffix{};
      for (size_t row = middle_; row > rows.begin; *next++ = suffix) add(suffix, --row);
    }
    for (; end_ < rows.end; ++end_) add(later_, end_);
    if (rows.begin == middle_) return later_;
    State all = suffixes_[middle_ - rows.begin - 1];
    all.merge(later_);
    return all;
  }

 private:
  void add(State& state, size_t row) const {
    if (!is_sentinel(values_[row])) state.add(values_[row]);
  }

  const double* values_;
  size_t middle_ = 0;
  size_t end_ = 0;
  /// Shortest first.
  GrowingArray<State> suffixes_;
  State later_{};
};

}  // namespace kote
