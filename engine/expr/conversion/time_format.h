// Formats of strftime's kind: what reading and writing them share.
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

}  // namespace kote
