// After the output's length, a stream is elements whose first byte's low two bits give their form:
//
//   0  literal   length - 1 in the other six bits; 60 to 63 mean that it follows in 1 to 4 bytes
//   1  copy      length - 4 in three bits; the distance back in three more, and one byte
//   2  copy      length - 1 in six bits; the distance in two bytes
//   3  copy      the same, with four bytes
#include "io/parquet/snappy.h"

#include <array>
#include <bit>

#include "column/cpu.h"
#include "io/parquet/chunk.h"
#include "io/parquet/varint.h"

namespace kote {
namespace {

[[noreturn]] void fail_snappy() { fail<DamagedPage>("a page is not valid Snappy data"); }

template <size_t size>
void move_bytes(uint8_t* to, const uint8_t* from) {
  const auto bytes = load<std::array<uint8_t, size>>(from);
  std::memcpy(to, &bytes, size);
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
  /// From any nearer, a copy would run into what it writes. 0 for a literal.
  uint8_t least_distance;
  /// Of a copy's distance: the bits that the tag holds, and a mask of those that follow it.
  uint16_t high_bits;
  uint32_t low_mask;
  /// All ones for a literal.
  uintptr_t is_literal = 0;

  size_t distance(const uint8_t* after_tag) const {
    return (load<uint32_t>(after_tag) & low_mask) | high_bits;
  }
};

constexpr auto kElements = [] {
  std::array<Element, 256> elements{};
  for (unsigned tag = 0; tag < elements.size(); ++tag) {
    const auto length = static_cast<uint8_t>((tag >> 2) + 1);
    const auto short_length = static_cast<uint8_t>(4 + ((tag >> 2) & 7));
    const std::array<Element, 4> forms{
        {{length, 0, 0, 0, ~uintptr_t{0}},
         {short_length, short_length, static_cast<uint16_t>(tag >> 5 << 8), 0xFF},
         {length, length, 0, 0xFFFF},
         {255, 255, 0, 0xFFFFFFFF}}};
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
    const size_t distance = element.distance(next);
    if ((tag & 3) != 3) length = element.length;
    if (distance - 1 >= static_cast<size_t>(to - start) || std::cmp_greater(length, out_end - to))
      fail_snappy();
    copy_back(to, distance, length);
    next += (tag & 3) == 3 ? 4 : tag & 3;
  }
  to += length;
}

// In both loops a short element is one move, which may run into the padding of either side.

/// Among numbers literals and copies take turns, which a branch predicts. The copy's tag is shifted
/// out of a word that loads beside the literal's, so a pair waits for one load rather than two.
void decode_numbers(Stream stream) {
  constexpr size_t kMove = 8;
  constexpr size_t kUnlessShortLiteral = 0xFF & ~((kMove - 1) << 2);
  constexpr ptrdiff_t kLongestPair = 1 + kMove + 3;
  auto& [next, in_end, start, to, out_end] = stream;
  while (in_end - next >= kLongestPair && to <= out_end) {
    size_t tag = *next++;
    size_t form = tag & 3;
    if ((tag & kUnlessShortLiteral) == 0) [[likely]] {
      const uint64_t after = load<uint64_t>(next + 1) >> (2 * tag);
      move_bytes<kMove>(to, next);
      to += (tag >> 2) + 1;
      next += (tag >> 2) + 2;
      tag = after & 0xFF;
      form = after & 3;
    }
    const Element& element = kElements[tag];
    const size_t length = element.length;
    const size_t distance = element.distance(next);
    if (length > kMove || distance < length || distance > static_cast<size_t>(to - start))
        [[unlikely]] {
      --next;
      decode_element(stream);
      continue;
    }
    move_bytes<kMove>(to, to - distance);
    to += length;
    next += form;
  }
  while (next < in_end) decode_element(stream);
  if (next != in_end || to != out_end) fail_snappy();
}

/// In text they do not. Each byte is first measured as if it were a tag, which vector instructions
/// do for next to nothing, so that finding the next element takes only a load and an addition.
void decode_text(Stream stream) {
  constexpr size_t kMove = 32;
  auto& [next, in_end, start, to, out_end] = stream;
  std::array<uint8_t, 1024> sizes;
  while (next < in_end && to <= out_end) {
    const uint8_t* const window = next;
    const size_t count = std::min<size_t>(sizes.size(), in_end - next);
    for (size_t i = 0; i < count; ++i) {
      const uint8_t form = window[i] & 3;
      sizes[i] =
          form == 0 ? static_cast<uint8_t>((window[i] >> 2) + 2) : static_cast<uint8_t>(form + 1);
    }
    size_t at = 0;
    while (at < count && to <= out_end) {
      const Element& element = kElements[window[at]];
      const size_t length = element.length;
      const size_t distance = element.distance(window + at + 1);
      if (length > kMove || distance < element.least_distance ||
          distance > static_cast<size_t>(to - start)) [[unlikely]] {
        next = window + at;
        decode_element(stream);
        at = next - window;
        continue;
      }
      const uintptr_t to_literal =
          std::bit_cast<uintptr_t>(window + at + 1) - std::bit_cast<uintptr_t>(to);
      const uintptr_t from =
          std::bit_cast<uintptr_t>(to - distance) + (to_literal & element.is_literal);
      move_bytes<kMove>(to, std::bit_cast<const uint8_t*>(from));
      to += length;
      at += sizes[at];
    }
    next = window + at;
  }
  if (next != in_end || to != out_end) fail_snappy();
}

}  // namespace

void decompress_snappy(std::span<const uint8_t> in, std::span<uint8_t> out, bool is_text) {
  if (take_varint(in, 32) != out.size()) fail_snappy();
  const Stream stream{in.data(), in.data() + in.size(), out.data(), out.data(),
                      out.data() + out.size()};
  if (!is_text) return decode_numbers(stream);
  vectorized([](Stream whole) { decode_text(whole); }, stream);
}

}  // namespace kote
