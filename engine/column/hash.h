#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "column/string_ref.h"

namespace kote {

/// Multiplies to 128 bits and folds the halves, so every input bit reaches every output bit.
inline uint64_t fold_multiply(uint64_t a, uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline constexpr uint64_t kHashFactor = 0x9E3779B97F4A7C15;
inline constexpr uint64_t kHashSalt = 0xD6E8FEB86659FD93;

inline uint64_t hash_of(uint64_t word) {
  return fold_multiply(word ^ kHashSalt, kHashFactor) * kHashSalt;
}

inline uint64_t hash_of(const StringRef& text) {
  if (text.is_inline()) {
    return fold_multiply(text.head() ^ kHashSalt, text.tail() ^ kHashFactor) * kHashSalt;
  }
  const char* data = text.data();
  const size_t size = text.size();
  uint64_t hash = text.head();
  const auto absorb = [&](size_t first, size_t second) {
    hash = fold_multiply(load<uint64_t>(data + first) ^ kHashSalt,
                         load<uint64_t>(data + second) ^ kHashFactor ^ hash);
  };
  for (size_t offset = 0; offset + 16 < size; offset += 16) absorb(offset, offset + 8);
  absorb(size < 16 ? 0 : size - 16, size - 8);
  return hash * kHashSalt;
}

/// A 64-bit word that is equal exactly for equal keys: all NaNs are one key, as are both zeros.
/// Integers that are close give words that are close.
template <class T>
uint64_t key_word(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value != value ? ~uint64_t{0}
                          : std::bit_cast<uint64_t>(static_cast<double>(value) + 0.0);
  } else {
    return static_cast<uint64_t>(
        static_cast<std::conditional_t<std::is_signed_v<T>, int64_t, T>>(value));
  }
}

}  // namespace kote
