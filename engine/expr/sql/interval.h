// INTERVAL. It is compared by its length, with 30 days to a month, so that comes first:
//
//   | microseconds in all, as an inline wide:12 | months:4 | days:4 |
//
// The last two are left out of what subtracting timestamps gives: no months, and under a day of
// microseconds of the days' sign. So those are inline.
#pragma once

#include "expr/sql/wide.h"
#include "expr/time/units.h"

namespace kote::sql {

inline constexpr int64_t kDaysPerMonth = 30;

struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;

  /// In microseconds.
  Wide length() const { return (Wide{(months * kDaysPerMonth) + days} * kMicrosPerDay) + micros; }
  /// Whole days, and the rest.
  static Interval of_micros(int64_t micros) {
    return {0, static_cast<int32_t>(micros / kMicrosPerDay), micros % kMicrosPerDay};
  }
};

StringRef pack_interval(const Interval& interval, TextArena& arena);
/// Safe on whatever lies under a mask.
Interval unpack_interval(const StringRef& packed);

/// An Interval for each row, of a vector in any encoding.
Buffer unpack_intervals(const Vector& values);
Vector pack_intervals(const Interval* values, size_t size, Buffer mask = {});

}  // namespace kote::sql
