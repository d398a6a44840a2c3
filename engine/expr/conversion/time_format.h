// Formats of strftime's kind, and the calendar that reading and writing them share.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kote {

inline constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames{
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
inline constexpr std::array<std::string_view, 2> kHalvesOfDay{"AM", "PM"};
inline constexpr size_t kAbbreviatedSize = 3;

/// A directive, or one byte that stands for itself.
struct FormatStep {
  char letter;
  bool is_directive = false;
  /// False after a `-`, as in `%-d`.
  bool is_padded = true;
};

/// Spells out `%F` and its kin. Throws std::invalid_argument for a directive not among `letters`.
std::vector<FormatStep> steps_of(std::string_view format, std::string_view letters);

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
