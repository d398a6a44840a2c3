// Between about 1e-4 and 1e16, a float times the power of ten that makes it an integer of full
// precision fits in 128 bits, so its digits can be found exactly and without tables. Other values
// go to std::to_chars.
#include "expr/conversion/float_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

namespace kote {
namespace {

constexpr int kMaxScale = 20;
constexpr int kMaxFixedPrecision = 16;

template <uint64_t kBase, size_t kCount>
constexpr auto kPowers = [] {
  std::array<uint64_t, kCount> powers{1};
  for (size_t i = 1; i < kCount; ++i) powers[i] = powers[i - 1] * kBase;
  return powers;
}();

/// A positive float, as `significand` / 2^`shift` if it is a normal one.
struct BinaryFraction {
  template <class T>
  explicit BinaryFraction(T value) {
    using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    constexpr int kStored = std::numeric_limits<T>::digits - 1;
    const uint64_t bits = std::bit_cast<Bits>(value);
    significand = (bits & ((1ULL << kStored) - 1)) | (1ULL << kStored);
    shift = std::numeric_limits<T>::max_exponent - 1 + kStored - static_cast<int>(bits >> kStored);
  }

  uint64_t significand;
  int shift;
};

/// `digits` / 10^`scale`.
struct DecimalFraction {
  uint64_t digits;
  int scale;
};

/// The shortest decimal that rounds to `value`, and of those the nearest, with trailing zeros.
std::optional<DecimalFraction> shortest_decimal(BinaryFraction value) {
  // At this scale, neighbouring floats are at least 1 and less than 10 apart.
  const int scale = -((-value.shift * 1'262'611) >> 22);
  if (value.shift < 0 || scale > kMaxScale) return std::nullopt;
  // In units of 1 / `one`, the reals that round to `value` lie within `reach` of it. That is odd
  // and every distance is even, so none lies on the border.
  const int unit_bits = value.shift - scale + 1;
  const uint64_t one = 1ULL << unit_bits;
  const uint64_t reach = kPowers<5, kMaxScale + 1>[scale];
  const __uint128_t scaled = __uint128_t{2 * value.significand} * reach;
  const auto whole = static_cast<uint64_t>(scaled >> unit_bits);
  const uint64_t rest = static_cast<uint64_t>(scaled) & (one - 1);
  const uint64_t tens = whole - (whole % 10);
  const uint64_t past_tens = ((whole - tens) * one) + rest;
  if (past_tens == 0) return DecimalFraction{tens, scale};
  // Below a power of two, the reach is half as long.
  if (std::has_single_bit(value.significand)) return std::nullopt;
  const uint64_t nearest = whole + (2 * rest + (whole & 1) > one ? 1 : 0);
  const uint64_t if_not_below = (10 * one) - past_tens < reach ? tens + 10 : nearest;
  return DecimalFraction{past_tens < reach ? tens : if_not_below, scale};
}

/// With at least one digit on each side of the point.
char* write_positional(char* out, DecimalFraction value, char point) {
  constexpr int kWidth = 24;
  const uint64_t head = value.digits / kTenToThe16;
  const uint64_t middle = eight_digits(value.digits / kTenToThe8 % kTenToThe8);
  const uint64_t tail = eight_digits(value.digits % kTenToThe8);
  // `head` is one digit, since a significand is below 2^53.
  const std::array<uint64_t, 6> words{(head << 56) | kEightZeros, middle | kEightZeros,
                                      tail | kEightZeros, kEightZeros};
  const auto* text = reinterpret_cast<const char*>(words.data());
  const int leading_zeros = head != 0     ? 7
                            : middle != 0 ? 8 + (std::countr_zero(middle) / 8)
                                          : 16 + (std::countr_zero(tail) / 8);
  const int trailing_zeros =
      tail != 0 ? std::countl_zero(tail) / 8 : 8 + (std::countl_zero(middle) / 8);
  const int whole_end = kWidth - value.scale;
  const int whole_start = std::min(leading_zeros, whole_end - 1);
  std::memcpy(out, text + whole_start, kWidth);
  out += whole_end - whole_start;
  *out++ = point;
  std::memcpy(out, text + whole_end, kWidth);
  return out + std::max(value.scale - trailing_zeros, 1);
}

char* replace_point(char* begin, char* end, char point) {
  if (point != '.') std::replace(begin, end, '.', point);
  return end;
}

template <class T>
char* write_shortest(char* out, T value, const FloatSpelling& spelling) {
  const bool is_positional = value >= spelling.positional_from && value < spelling.positional_below;
  if (is_positional) {
    if (const auto decimal = shortest_decimal(BinaryFraction(value)))
      return write_positional(out, *decimal, spelling.point);
  } else if (value == 0) {
    return std::ranges::copy(std::array{'0', spelling.point, '0'}, out).out;
  }
  char* end = std::to_chars(out, out + kDigitSlack, value, std::chars_format::scientific).ptr;
  if (!is_positional) return replace_point(out, end, spelling.point);

  // Fixed notation would give a large float's exact digits, where zeros are wanted.
  char* const mark = std::find(out, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  DecimalFraction decimal{0, -exponent - 1};
  for (const char digit : std::string_view(out, mark)) {
    if (digit != '.') decimal = {(10 * decimal.digits) + (digit - '0'), decimal.scale + 1};
  }
  for (; decimal.scale < 0; ++decimal.scale) decimal.digits *= 10;
  return write_positional(out, decimal, spelling.point);
}

char* write_rounded(char* out, double value, const FloatSpelling& spelling) {
  const int precision = spelling.precision;
  const auto [significand, shift] = BinaryFraction(value);
  if (spelling.conversion == 'f' && precision <= kMaxFixedPrecision && shift > 0 && shift < 127) {
    const uint64_t one = kPowers<10, kMaxFixedPrecision + 1>[precision];
    const __uint128_t scaled = __uint128_t{significand} * one;
    const __uint128_t under_half = (__uint128_t{1} << (shift - 1)) - 1;
    const __uint128_t to_even = (scaled + under_half + ((scaled >> shift) & 1)) >> shift;
    if (const auto digits = static_cast<uint64_t>(to_even); digits == to_even) {
      out = write_unsigned(out, digits / one);
      *out = spelling.point;
      return precision == 0 ? out : write_padded(out + 1, digits % one, precision);
    }
  }
  const auto format = spelling.conversion == 'f'   ? std::chars_format::fixed
                      : spelling.conversion == 'e' ? std::chars_format::scientific
                                                   : std::chars_format::general;
  char* end = std::to_chars(out, out + max_float_bytes(spelling) - 1, value, format, precision).ptr;
  return replace_point(out, end, spelling.point);
}

template <class T>
char* write_any_float(char* out, T value, const FloatSpelling& spelling) {
  if (std::isnan(value)) return std::copy_n("nan", 3, out);
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  value = std::abs(value);
  if (std::isinf(value)) return std::copy_n("inf", 3, out);
  return spelling.conversion == 0 ? write_shortest(out, value, spelling)
                                  : write_rounded(out, value, spelling);
}

}  // namespace

char* write_float(char* out, double value, const FloatSpelling& spelling) {
  return write_any_float(out, value, spelling);
}

char* write_float(char* out, float value, const FloatSpelling& spelling) {
  return write_any_float(out, value, spelling);
}

}  // namespace kote
