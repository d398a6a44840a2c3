// After the output's length, a stream is elements whose first byte's low two bits give their form:
//
//   0  literal   length - 1 in the other six bits; 60 to 63 mean that it follows in 1 to 4 bytes
//   1  copy      length - 4 in three bits; the distance back in three more, and one byte
//   2  copy      length - 1 in six bits; the distance in two bytes
//   3  copy      the same, with four bytes
#include "io/parquet/snappy.h"

#include <array>
#include <bit>

#include "io/parquet/chunk.h"

namespace kote {
namespace {

[[noreturn]] void fail_snappy() { fail<DamagedPage>("a page is not valid Snappy data"); }

template <size_t size>
void move_bytes(uint8_t* to, const uint8_t* from) {
  std::memmove(to, from, size);
}

/// Appends `length` bytes from `distance` back, which may run on into what it writes.
void copy_back(uint8_t* to, size_t distance, size_t length) {
  const uint8_t* from = to - distance;
  const uint8_t* end = to + length;
  // Each step doubles the repeating pattern, until eight bytes can move at a time.
  for (; to - from < 8 && to < end; to += to - from) move_bytes<8>(to, from);
  for (; to < end; to += 8, from += 8) move_bytes<8>(to, from);
}

struct Element {
  /// 255 where a tag does not tell enough for a short move.
  uint8_t length;
  /// Of a copy's distance: the bits that the tag holds, and a mask of those that follow it.
  uint16_t high_bits;
  uint32_t low_mask;
};

constexpr auto kElements = [] {
  std::array<Element, 256> elements{};
  for (unsigned tag = 0; tag < elements.size(); ++tag) {
    const auto length = static_cast<uint8_t>((tag >> 2) + 1);
    const std::array<Element, 4> forms{
        {{length, 0, 0},
         {static_cast<uint8_t>(4 + ((tag >> 2) & 7)), static_cast<uint16_t>(tag >> 5 << 8), 0xFF},
         {length, 0, 0xFFFF},
         {255, 0, 0xFFFFFFFF}}};
    elements[tag] = forms[tag & 3];
  }
  return elements;
}();

struct Stream {
  const uint8_t* next;
  const uint8_t* in_end;
  uint8_t* start;
  uint8_t* to;
  uint8_t* out_end;
};

/// Any one element, with every check.
[[gnu::always_inline]] inline void decode_element(Stream& stream) {
  auto& [next, in_end, start, to, out_end] = stream;
  const size_t tag = *next++;
  size_t length = (tag >> 2) + 1;
  if ((tag & 3) == 0) {
    if (length > 60) {
      const size_t num_bytes = length - 60;
      length = (load<uint64_t>(next) & ((uint64_t{1} << (8 * num_bytes)) - 1)) + 1;
      next += num_bytes;
    }
    if (std::cmp_greater(length, std::min(in_end - next, out_end - to))) fail_snappy();
    std::memcpy(to, next, length);
    next += length;
  } else {
    const Element& element = kElements[tag];
    const size_t distance = (load<uint32_t>(next) & element.low_mask) | element.high_bits;
    if ((tag & 3) != 3) length = element.length;
    if (distance - 1 >= static_cast<size_t>(to - start) || std::cmp_greater(length, out_end - to))
      fail_snappy();
    copy_back(to, distance, length);
    next += (tag & 3) == 3 ? 4 : tag & 3;
  }
  to += length;
}

/// A short element is one move, which may run into the padding of either side. Among numbers
/// literals and copies take turns, which a branch predicts; in text they do not.
template <bool is_text>
void decode_all(Stream stream) {
  constexpr size_t kMove = is_text ? 16 : 8;
  auto& [next, in_end, start, to, out_end] = stream;
  while (next < in_end && to <= out_end) {
    const size_t tag = *next;
    const size_t form = tag & 3;
    if (!is_text && form == 0 && tag >> 2 < kMove) {
      move_bytes<kMove>(to, next + 1);
      to += (tag >> 2) + 1;
      next += (tag >> 2) + 2;
      continue;
    }
    const Element element = kElements[tag];
    const size_t length = element.length;
    const size_t distance = (load<uint32_t>(next + 1) & element.low_mask) | element.high_bits;
    const bool is_near = (distance < length) | (distance > static_cast<size_t>(to - start));
    if ((length > kMove) | (is_near & (form != 0))) [[unlikely]] {
      decode_element(stream);
      continue;
    }
    const size_t is_literal = is_text ? -size_t{form == 0} : 0;
    const auto from = (reinterpret_cast<uintptr_t>(next + 1) & is_literal) |
                      (reinterpret_cast<uintptr_t>(to - distance) & ~is_literal);
    move_bytes<kMove>(to, std::bit_cast<const uint8_t*>(from));
    to += length;
    next += 1 + form + (((tag >> 2) + 1) & is_literal);
  }
  if (next != in_end || to != out_end) fail_snappy();
}

}  // namespace

void decompress_snappy(std::span<const uint8_t> in, std::span<uint8_t> out, bool is_text) {
  Stream stream{in.data(), in.data() + in.size(), out.data(), out.data(), out.data() + out.size()};
  uint64_t claimed = 0;
  for (int shift = 0; shift == 0 || (stream.next[-1] >= 0x80 && shift < 35); shift += 7) {
    claimed |= uint64_t{*stream.next++ & 0x7FU} << shift;
  }
  if (claimed != out.size()) fail_snappy();
  is_text ? decode_all<true>(stream) : decode_all<false>(stream);
}

}  // namespace kote
