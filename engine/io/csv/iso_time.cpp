#include "io/csv/iso_time.h"

#include <chrono>

#include "io/csv/numbers.h"

namespace kote::csv {
namespace {

/// Eight bytes of digits and marks, read as the two-digit number that starts at each byte.
class DigitPairs {
 public:
  /// `pattern` has '0' where a digit belongs.
  DigitPairs(const char* text, const char* pattern) {
    const auto expected = load<uint64_t>(pattern);
    const uint64_t marks = (digits::non_digits(digits::load_digits(pattern)) >> 7) * 0xFF;
    const uint64_t word = load<uint64_t>(text) ^ expected;
    is_valid = (digits::non_digits(word) | (word & marks)) == 0;
    pairs_ = (word * 10) + (word >> 8);
  }
  unsigned at(int byte) const { return (pairs_ >> (8 * byte)) & 0xFF; }

  bool is_valid;

 private:
  uint64_t pairs_;
};

}  // namespace

std::optional<IsoTime> parse_iso_time(std::string_view text) {
  if (text.size() < 10) return std::nullopt;
  const DigitPairs head(&text.front(), "0000-00-");
  const DigitPairs tail(text.data() + 2, "00-00-00");
  const auto year = static_cast<int>((100 * head.at(0)) + head.at(2));
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(tail.at(3)),
                                         std::chrono::day(tail.at(6))};
  if (!head.is_valid || !tail.is_valid || year == 0 || !date.ok()) return std::nullopt;
  IsoTime time{std::chrono::sys_days(date).time_since_epoch().count() * kMicrosPerDay, kToDay};
  if (text.size() == 10) return time;

  const bool has_t = text[10] == 'T';
  const bool has_z = text.ends_with('Z');
  const size_t size = text.size() - (has_z ? 1 : 0);
  if ((!has_t && text[10] != ' ') || (size != 16 && size < 19)) return std::nullopt;
  std::array<char, 8> padded{'0', '0', ':', '0', '0', ':', '0', '0'};
  if (size == 16) std::memcpy(padded.data(), &text[11], 5);
  const DigitPairs clock(size == 16 ? padded.data() : &text[11], "00:00:00");
  if (!clock.is_valid || clock.at(0) > 23 || clock.at(3) > 59 || clock.at(6) > 59)
    return std::nullopt;
  time.micros += ((((clock.at(0) * 60) + clock.at(3)) * 60) + clock.at(6)) * kMicrosPerSecond;
  time.layout = (has_t ? kWithT : 0) + (has_z ? kWithZ : 0) + (size == 16 ? kToMinute : kToSecond);
  if (size <= 19) return time;

  uint64_t fraction = 0;
  const char* end = text.data() + size;
  if (text[19] != '.' || size == 20 || size > 26 || digits::append(&text[20], end, fraction) != end)
    return std::nullopt;
  time.micros += static_cast<int64_t>(fraction * digits::kPowersOfTen[26 - size]);
  time.layout += kToFraction - kToSecond;
  return time;
}

}  // namespace kote::csv
