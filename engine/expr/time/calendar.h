// The proleptic Gregorian calendar, in 32-bit arithmetic with no branch or table.
#pragma once

#include <cstdint>

namespace kote {

/// The calendar, weekdays included, repeats after this many days, which are 400 years.
inline constexpr int32_t kDaysPerEra = 146'097;
/// How far from 1970-01-01 a `CivilDate` may be.
inline constexpr int32_t kMaxCivilDays = 3000 * kDaysPerEra;

struct CivilDate {
  /// Counts years from March, so that a leap day is a year's last.
  explicit CivilDate(int32_t days_since_1970) {
    constexpr int32_t kErasBack = 3001;
    constexpr int32_t kMarchOfYearZero = -719'468;
    const auto days =
        static_cast<uint32_t>(days_since_1970 - kMarchOfYearZero + (kErasBack * kDaysPerEra));
    const uint32_t century = ((4 * days) + 3) / kDaysPerEra;
    const uint32_t quarter_days = (((4 * days) + 3) % kDaysPerEra) | 3;
    const uint32_t since_march = quarter_days % 1461 / 4;
    const uint32_t months_since_march = ((5 * since_march) + 2) / 153;
    const bool is_next_year = months_since_march >= 10;
    const uint32_t years = (100 * century) + (quarter_days / 1461) + (is_next_year ? 1 : 0);
    const uint32_t leap_day = (years & (years % 100 == 0 ? 15 : 3)) == 0 ? 1 : 0;

    year = static_cast<int32_t>(years) - (400 * kErasBack);
    month = is_next_year ? months_since_march - 9 : months_since_march + 3;
    day = since_march - (((153 * months_since_march) + 2) / 5) + 1;
    day_of_year = is_next_year ? since_march - 305 : since_march + 60 + leap_day;
    day_of_week = (days + 2) % 7;
    days_in_month = month == 2 ? 28 + leap_day : 30 + ((month ^ (month >> 3)) & 1);
    days_in_year = 365 + leap_day;
  }

  int32_t year;
  uint32_t month;
  uint32_t day;
  uint32_t day_of_year;
  /// Monday is 0.
  uint32_t day_of_week;
  uint32_t days_in_month;
  uint32_t days_in_year;
};

/// An ISO week belongs to the year of this day.
inline CivilDate thursday_of_week(int32_t days) {
  return CivilDate(days + 3 - static_cast<int32_t>(CivilDate(days).day_of_week));
}

/// A day of any year: the calendar repeats, so whole eras are counted apart.
struct AnyDate {
  explicit AnyDate(int64_t days)
      : day_of_era(static_cast<int32_t>(days % kDaysPerEra)),
        civil(day_of_era),
        year(civil.year + (400 * (days / kDaysPerEra))) {}

  int32_t day_of_era;
  /// Right in all but its year.
  CivilDate civil;
  int64_t year;
};

constexpr bool is_leap_year(int64_t year) { return (year & (year % 100 == 0 ? 15 : 3)) == 0; }

constexpr bool is_valid_date(int64_t year, int64_t month, int64_t day) {
  if (month < 1 || month > 12 || day < 1) return false;
  return day <= (month == 2 ? (is_leap_year(year) ? 29 : 28) : 30 + ((month ^ (month >> 3)) & 1));
}

inline constexpr int32_t kMaxCivilYear = 1'000'000;

/// The reverse of `CivilDate`, for years within kMaxCivilYear of 0.
constexpr int32_t days_since_1970(int32_t year, uint32_t month, uint32_t day) {
  constexpr int32_t kErasBack = (kMaxCivilYear / 400) + 1;
  const auto years = static_cast<uint32_t>(year + (400 * kErasBack) - (month <= 2 ? 1 : 0));
  const uint32_t since_march = (((153 * (month <= 2 ? month + 9 : month - 3)) + 2) / 5) + day - 1;
  const uint32_t days = (years * 365) + (years / 4) - (years / 100) + (years / 400) + since_march;
  return static_cast<int32_t>(days) - 719'468 - (kErasBack * 146'097);
}

}  // namespace kote
