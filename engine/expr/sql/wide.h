// 128-bit integers: HUGEINT, and decimals of more than 18 digits.
//
//   within 88 bits:  | 2 | value + 2^87, big-endian:11 |     inline in a StringRef
//   below:           | 1 | value, big-endian:16 |
//   above:           | 3 | value, big-endian:16 |
#pragma once

#include <array>
#include <bit>

#include "column/text_arena.h"
#include "column/vector.h"
#include "expr/sql/sql_type.h"

namespace kote::sql {

using Wide = __int128_t;
using UnsignedWide = __uint128_t;

inline constexpr Wide kMaxWide = static_cast<Wide>(~UnsignedWide{0} >> 1);
inline constexpr Wide kMinWide = -kMaxWide - 1;
inline constexpr Wide kInlineBias = Wide{1} << 87;

inline constexpr auto kPowersOfTen = [] {
  std::array<Wide, kMaxDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// `value` must be within kInlineBias of 0.
inline StringRef pack_inline_wide(Wide value) {
  const UnsignedWide bits = static_cast<UnsignedWide>(value + kInlineBias) | (Wide{2} << 88);
  const uint64_t high = __builtin_bswap32(static_cast<uint32_t>(bits >> 64));
  return std::bit_cast<StringRef>(std::array<uint64_t, 2>{
      StringRef::kInline | (high << 32), __builtin_bswap64(static_cast<uint64_t>(bits))});
}

/// Reads the first 12 bytes of an inline value.
inline Wide unpack_inline_wide(const char* bytes) {
  const Wide high = __builtin_bswap32(load<uint32_t>(bytes)) & 0xFF'FFFF;
  return ((high << 64) | __builtin_bswap64(load<uint64_t>(bytes + 4))) - kInlineBias;
}

StringRef pack_long_wide(Wide value, TextArena& arena);

inline StringRef pack_wide(Wide value, TextArena& arena) {
  const bool fits = value >= -kInlineBias && value < kInlineBias;
  return fits ? pack_inline_wide(value) : pack_long_wide(value, arena);
}

/// Safe on whatever lies under a mask.
inline Wide unpack_wide(const StringRef& packed) {
  const char* bytes = packed.data();
  if (packed.size() == StringRef::kInline) return unpack_inline_wide(bytes);
  if (packed.size() != 1 + sizeof(Wide)) return 0;
  const UnsignedWide high = __builtin_bswap64(load<uint64_t>(bytes + 1));
  return static_cast<Wide>((high << 64) | __builtin_bswap64(load<uint64_t>(bytes + 9)));
}

/// A Wide for each row of packed values, or of any integers, in any encoding.
Buffer unpack_wides(const Vector& values);
/// A flat vector. `values` need not be aligned.
Vector pack_wides(const void* values, size_t size, Buffer mask = {});

/// The least and the greatest unscaled value of an integer or a decimal type.
struct ExactRange {
  explicit ExactRange(const SqlType& type);
  bool holds(Wide value) const { return value >= min && value <= max; }

  Wide min;
  Wide max;
};

/// Rounds halves away from zero. `divisor` is positive.
template <class T>
T divide_rounding(T value, T divisor) {
  const T rest = value % divisor;
  const T half = divisor - (divisor / 2);
  return (value / divisor) + (rest >= half ? 1 : 0) - (rest <= -half ? 1 : 0);
}

/// The nearest double to `value` / 10^scale, or its neighbour.
double decimal_to_double(Wide value, int scale);

}  // namespace kote::sql
