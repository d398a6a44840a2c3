// Window functions that address rows by position. They ignore partitions: the rows are sorted so
// that each partition is a range.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "exec/run.h"

namespace kote {

/// `arguments` are whole columns in any encoding, of at least one row.
Vector over_sorted_rows(const WindowCall& call, std::vector<Vector> arguments, Run& run);

/// An int64 of a flat vector, brought within 0 and the row count.
inline size_t position_at(const Vector& positions, size_t row) {
  return std::clamp<int64_t>(positions.data<int64_t>()[row], 0,
                             static_cast<int64_t>(positions.size()));
}

/// Each row's frame: one or more ranges of rows.
class Frames {
 public:
  /// `ends` are flat, and come in pairs.
  explicit Frames(std::span<const Vector> ends) : ends_(ends) {
    if (size() >= UINT32_MAX)
      fail<OutOfMemory>("a window has ", size(), " rows; the limit is ", UINT32_MAX - 1);
  }

  size_t size() const { return ends_.front().size(); }
  size_t num_ranges() const { return ends_.size() / 2; }
  RowRange range(size_t row, size_t index) const {
    const size_t begin = position_at(ends_[2 * index], row);
    return {begin, std::max(begin, position_at(ends_[(2 * index) + 1], row))};
  }
  void append(size_t row, std::vector<RowRange>& ranges) const {
    for (size_t index = 0; index < num_ranges(); ++index) ranges.push_back(range(row, index));
  }

 private:
  std::span<const Vector> ends_;
};

// These take flat vectors.

Vector aggregate_frames(const WindowCall& call, std::span<const Vector> arguments, Run& run);
Vector frame_quantiles(const WindowCall& call, const Vector& values, const Frames& frames,
                       Run& run);
/// How many of the `positions` in each row's one range are below its limit.
Vector count_below(const Vector& positions, const Vector& limits, const Frames& frames, Run& run);

}  // namespace kote
