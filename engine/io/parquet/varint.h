#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace kote {

/// Takes a number of seven bits a byte, lowest first, from the front of `in`. Nothing if it does
/// not end within `in`, or within the bytes that `max_bits` need.
inline std::optional<uint64_t> take_varint(std::span<const uint8_t>& in, int max_bits = 64) {
  uint64_t value = 0;
  for (int shift = 0; shift < max_bits && !in.empty(); shift += 7) {
    const uint8_t next = in.front();
    in = in.subspan(1);
    value |= uint64_t{next & 0x7FU} << shift;
    if (next < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace kote
