// After the output's length, a stream is elements whose first byte's low two bits give their form:
//
//   0  literal   length - 1 in the other six bits; 60 to 63 mean that it follows in 1 to 4 bytes
//   1  copy      length - 4 in three bits; the distance back in three more, and one byte
//   2  copy      length - 1 in six bits; the distance in two bytes
//   3  copy      the same, with four bytes
#include "io/parquet/snappy.h"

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

}  // namespace

void decompress_snappy(std::span<const uint8_t> in, std::span<uint8_t> out) {
  const uint8_t* next = in.data();
  const uint8_t* const in_end = next + in.size();
  uint64_t claimed = 0;
  for (int shift = 0; shift == 0 || (next[-1] >= 0x80 && shift < 35); shift += 7) {
    claimed |= uint64_t{*next++ & 0x7FU} << shift;
  }
  if (claimed != out.size()) fail_snappy();

  uint8_t* const start = out.data();
  const size_t size = out.size();
  size_t done = 0;
  while (next < in_end) {
    const size_t tag = *next++;
    size_t length = (tag >> 2) + 1;
    if ((tag & 3) == 0) {
      if (length <= 16) [[likely]] {
        move_bytes<16>(start + done, next);
      } else {
        if (length > 60) {
          const size_t num_bytes = length - 60;
          length = (load<uint64_t>(next) & ((uint64_t{1} << (8 * num_bytes)) - 1)) + 1;
          next += num_bytes;
        }
        if (std::cmp_greater(length, in_end - next) || length > size - done) fail_snappy();
        std::memcpy(start + done, next, length);
      }
      next += length;
    } else {
      size_t distance = load<uint32_t>(next);
      if ((tag & 3) == 3) [[unlikely]] {
        next += 4;
      } else {
        // The two common forms alternate unpredictably, so they share one path.
        const size_t is_short = -(tag & 1);
        distance = (distance & (0xFFFF ^ (is_short & 0xFF00))) | ((tag << 3) & is_short & 0x700);
        length ^= (length ^ (((tag >> 2) & 7) + 4)) & is_short;
        next += tag & 3;
      }
      if (distance - 1 >= done) fail_snappy();
      if (length <= 8 && length <= distance) [[likely]] {
        move_bytes<8>(start + done, start + done - distance);
      } else {
        if (length > size - done) fail_snappy();
        copy_back(start + done, distance, length);
      }
    }
    done += length;
    if (done > size) fail_snappy();
  }
  if (next != in_end || done != size) fail_snappy();
}

}  // namespace kote
