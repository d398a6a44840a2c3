// The calendar over all of SQL's dates and timestamps, which are days and microseconds since 1970.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "expr/sql/interval.h"
#include "expr/time/calendar.h"

namespace kote::sql {

inline int64_t day_of(int64_t micros) { return floor_divide(micros, kMicrosPerDay); }
inline int64_t time_of(int64_t micros) { return floor_modulo(micros, kMicrosPerDay); }

inline CivilDate civil_of(int64_t days) {
  AnyDate date(days);
  date.civil.year = static_cast<int32_t>(date.year);
  return date.civil;
}

inline int64_t days_of(int64_t year, uint32_t month, uint32_t day) {
  return (year / 400 * kDaysPerEra) + days_since_1970(static_cast<int32_t>(year % 400), month, day);
}

/// The extremes of an integer are kept for infinities, by other programs.
template <class T>
std::optional<T> if_finite(Wide value) {
  constexpr Wide kInfinity = std::numeric_limits<T>::max();
  return value > -kInfinity && value < kInfinity ? std::optional(static_cast<T>(value))
                                                 : std::nullopt;
}

/// Nothing if a part does not fit.
inline std::optional<Interval> interval_of(Wide months, Wide days, Wide micros) {
  const Interval interval{static_cast<int32_t>(months), static_cast<int32_t>(days),
                          static_cast<int64_t>(micros)};
  const bool fits = interval.months == months && interval.days == days && interval.micros == micros;
  return fits ? std::optional(interval) : std::nullopt;
}

}  // namespace kote::sql
