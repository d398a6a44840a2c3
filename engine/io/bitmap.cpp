#include "io/bitmap.h"

#include <array>
#include <cstring>

namespace kote {
namespace {

constexpr uint64_t kEveryByte = 0x0101010101010101;

constexpr auto kBitsAsBytes = [] {
  std::array<uint64_t, 256> table{};
  for (uint64_t bits = 0; bits < table.size(); ++bits) {
    for (size_t bit = 0; bit < 8; ++bit) table[bits] |= ((bits >> bit) & 1) << (8 * bit);
  }
  return table;
}();

}  // namespace

void unpack_bits(const uint8_t* bits, size_t first, size_t count, bool invert, uint8_t* out) {
  const uint64_t flip = invert ? kEveryByte : 0;
  size_t i = 0;
  for (; i < count && (first + i) % 8 != 0; ++i) out[i] = bit_at(bits, first + i) ^ (flip & 1);
  for (const uint8_t* next = bits + ((first + i) / 8); i + 8 <= count; i += 8) {
    const uint64_t bytes = kBitsAsBytes[*next++] ^ flip;
    std::memcpy(out + i, &bytes, sizeof(bytes));
  }
  for (; i < count; ++i) out[i] = bit_at(bits, first + i) ^ (flip & 1);
}

void pack_bits(const uint8_t* bytes, size_t count, bool invert, uint8_t* out) {
  // The product gathers each byte's lowest bit in the top byte. Any other bit, as a value under a
  // mask may have, would carry into its neighbours.
  const auto pack = [flip = invert ? 0xFFU : 0U](uint64_t eight) {
    return static_cast<uint8_t>((((eight & kEveryByte) * 0x0102040810204080) >> 56) ^ flip);
  };
  for (size_t i = 0; i < count / 8; ++i) out[i] = pack(load<uint64_t>(bytes + (8 * i)));
  if (count % 8 == 0) return;
  uint64_t last = 0;
  std::memcpy(&last, bytes + (count / 8 * 8), count % 8);
  out[count / 8] = pack(last) & ((1U << (count % 8)) - 1);
}

Buffer packed_bits(const uint8_t* bytes, size_t count, bool invert) {
  Buffer bits = Buffer::allocate((count + 7) / 8);
  pack_bits(bytes, count, invert, bits.as());
  return bits;
}

}  // namespace kote
