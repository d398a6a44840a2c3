// Arrow and Parquet pack booleans into bits, least significant first; the engine uses bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "column/buffer.h"

namespace kote {

inline uint8_t bit_at(const uint8_t* bits, size_t index) {
  return (bits[index / 8] >> (index % 8)) & 1;
}

/// Writes bits `first` to `first + count` as bytes, each inverted if `invert`.
void unpack_bits(const uint8_t* bits, size_t first, size_t count, bool invert, uint8_t* out);

/// Writes `count` bytes, each 0 or 1, as bits, each inverted if `invert`. Spare bits are zero.
void pack_bits(const uint8_t* bytes, size_t count, bool invert, uint8_t* out);
/// The same into a new buffer.
Buffer packed_bits(const uint8_t* bytes, size_t count, bool invert);

}  // namespace kote
