#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "column/vector.h"

namespace kote {

inline constexpr uint64_t kTopBit = uint64_t{1} << 63;

/// A word whose unsigned order is the value's. The zeros tie, and NaN is the greatest float.
template <class T>
uint64_t order_word(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
    const auto bits = std::bit_cast<Bits>(value != value ? sentinel<T>() : value + T{0});
    return order_word(bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits);
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<uint64_t>(int64_t{value}) ^ kTopBit;
  } else {
    return value;
  }
}

/// `order_word` of each value of a flat vector that does not hold strings.
Buffer order_words(const Vector& values);
/// The reverse, for a type of eight bytes.
Vector from_order_words(const Buffer& words, size_t size, Type type);

}  // namespace kote
