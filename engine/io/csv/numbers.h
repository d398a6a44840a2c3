// Numbers from fields. Eight bytes past a field's end must be readable.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "column/buffer.h"

namespace kote::csv {

/// A number has an optional sign, and may have white space around it.
struct NumberStyle {
  char point = '.';
  std::optional<char> thousands;
  /// Takes no plus or leading zeros, and thousands only in groups of three: other text is a code.
  /// A space between thousands may then also be a no-break one.
  bool is_strict = false;
  bool takes_nan = false;
};

bool parse_any_integer(std::string_view text, const NumberStyle& style, int64_t& value);
/// Correctly rounded. Also takes exponents and infinities.
bool parse_any_float(std::string_view text, const NumberStyle& style, double& value);

/// How much of the text is an integer beyond int64.
enum class Overflow : uint8_t { kNone, kStart, kWhole };
Overflow find_overflow(std::string_view text, const NumberStyle& style);
/// No shorter text overflows.
inline constexpr size_t kOverflowDigits = 19;

namespace digits {

inline constexpr size_t kMaxExact = 19;
inline constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, kMaxExact + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Each byte less '0'.
inline uint64_t load_digits(const char* text) { return load<uint64_t>(text) ^ 0x3030303030303030; }
/// Has a bit in the first byte that is no digit, and none before it.
inline uint64_t non_digits(uint64_t word) {
  return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}
/// The number that eight digits spell, the lowest byte first.
inline uint64_t combine(uint64_t word) {
  word = ((word * 10) + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = ((word * 100) + (word >> 16)) & 0x0000FFFF0000FFFF;
  return ((word * 10000) + (word >> 32)) & 0xFFFFFFFF;
}

/// Appends the digits at `text` to `value`, which may wrap, and returns where they end.
[[gnu::always_inline]] inline const char* append(const char* text, const char* end,
                                                 uint64_t& value) {
  while (true) {
    const uint64_t word = load_digits(text);
    const size_t count = std::min<size_t>(std::countr_zero(non_digits(word)) / 8, end - text);
    const size_t half_shift = 32 - (4 * count);
    value = (value * kPowersOfTen[count]) + combine(word << half_shift << half_shift);
    text += count;
    if (count < 8) return text;
  }
}

/// `mantissa / 10^decimals`, unless it is too close to halfway between two doubles to tell.
[[gnu::always_inline]] inline bool divide(uint64_t mantissa, size_t decimals, double& value) {
  static constexpr auto kDivisors = [] {
    std::array<double, kMaxExact + 1> divisors{};
    std::ranges::copy(kPowersOfTen, divisors.begin());
    return divisors;
  }();
  static constexpr auto kReciprocals = [] {
    std::array<uint64_t, kMaxExact + 1> scaled{};
    for (size_t i = 0; i < scaled.size(); ++i) {
      const uint64_t power = kPowersOfTen[i];
      scaled[i] = (__uint128_t{1} << (63 + std::bit_width(power - 1))) / power;
    }
    return scaled;
  }();
  // Floats that are written in full lie on both sides of 2^53, and all take the second way.
  const uint64_t largest_divided = decimals < 14 ? uint64_t{1} << 53 : 0;
  if (mantissa <= largest_divided) {  // Both operands are exact, so there is one rounding.
    value = static_cast<double>(static_cast<int64_t>(mantissa)) / kDivisors[decimals];
    return true;
  }
  // The reciprocal and the product are both rounded down, by less than 2 of `low` in all.
  const int zeros = std::countl_zero(mantissa);
  const auto low =
      static_cast<uint64_t>(__uint128_t{mantissa << zeros} * kReciprocals[decimals] >> 66);
  const auto rounded = static_cast<double>(static_cast<int64_t>(low));
  const int exponent = 3 - zeros - static_cast<int>(std::bit_width(kPowersOfTen[decimals] - 1));
  value = rounded * std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
  return rounded == static_cast<double>(static_cast<int64_t>(low + 2));
}

}  // namespace digits

// These two take only the commonest spellings, quickly.

[[gnu::always_inline]] inline bool parse_plain_integer(std::string_view text, bool is_strict,
                                                       int64_t& value) {
  const uint64_t is_negative = *text.data() == '-' ? 1 : 0;
  const char* first = text.data() + is_negative;
  const size_t size = text.size() - is_negative;
  uint64_t magnitude = 0;
  if (size - 1 < 8) [[likely]] {
    const uint64_t word = digits::load_digits(first) << (64 - (8 * size));
    if (digits::non_digits(word) != 0) return false;
    magnitude = digits::combine(word);
  } else if (size - 1 >= kOverflowDigits - 1 ||
             digits::append(first, first + size, magnitude) != first + size) {
    return false;
  }
  value = static_cast<int64_t>((magnitude ^ -is_negative) + is_negative);
  return !is_strict || *first != '0' || size == 1;
}

[[gnu::always_inline]] inline bool parse_plain_float(std::string_view text, char point,
                                                     bool is_strict, double& value) {
  if (text.empty()) return false;
  const uint64_t is_negative = text.front() == '-' ? 1 : 0;
  const char* first = text.data() + is_negative;
  const char* end = text.data() + text.size();
  uint64_t mantissa = 0;
  const char* whole_end = digits::append(first, end, mantissa);
  const size_t num_whole = whole_end - first;
  const size_t num_significant = mantissa == 0 && num_whole == 1 ? 0 : num_whole;
  const char* fraction = whole_end + (size_t{whole_end != end} & size_t{*whole_end == point});
  if (digits::append(fraction, end, mantissa) != end) return false;
  const size_t decimals = end - fraction;
  if (num_whole - 1 >= kOverflowDigits - 1 || num_significant + decimals > digits::kMaxExact ||
      (is_strict && *first == '0' && num_whole > 1) || !digits::divide(mantissa, decimals, value)) {
    return false;
  }
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(value) | (is_negative << 63));
  return true;
}

}  // namespace kote::csv
