// Delta-packed integers are varints and bits:
//
//   values in a block | miniblocks in a block | values in all | first value
//   then for each block:  least delta | a byte for each miniblock's bit width | the miniblocks
#include "io/parquet/delta_pages.h"

#include <algorithm>

#include "io/parquet/varint.h"

namespace kote {
namespace {

/// Writers use 4 or 8.
constexpr size_t kMaxMiniblocks = size_t{1} << 16;

[[noreturn]] void fail_few_deltas() {
  fail<DamagedPage>("a page has fewer values than its header says");
}

uint64_t take_number(std::span<const uint8_t>& in) {
  const std::optional<uint64_t> number = take_varint(in);
  if (!number) fail_few_deltas();
  return *number;
}

Buffer take_lengths(std::span<const uint8_t>& in, size_t count) {
  const std::span<const uint8_t> deltas = in.first(measure_deltas(in, count));
  in = in.subspan(deltas.size());
  const Chunk lengths{.descriptor = nullptr, .physical = PhysicalType::kInt32};
  return transcode_to_plain(lengths, PageEncoding::kDeltaIntegers, deltas, count).bytes;
}

}  // namespace

size_t measure_deltas(std::span<const uint8_t> in, size_t count) {
  std::span<const uint8_t> rest = in;
  const size_t block_values = take_number(rest);
  const size_t num_miniblocks = take_number(rest);
  const size_t total = take_number(rest);
  take_number(rest);
  if (total < std::max<size_t>(count, 1)) fail_few_deltas();
  if (block_values > INT32_MAX || num_miniblocks - 1 >= std::min(block_values, kMaxMiniblocks))
    fail<DamagedPage>("a page's blocks of deltas have an impossible size");
  const size_t miniblock_values = block_values / num_miniblocks;
  for (size_t left = total - 1; left != 0;) {
    take_number(rest);
    if (num_miniblocks > rest.size()) fail_few_deltas();
    const std::span<const uint8_t> widths = rest.first(num_miniblocks);
    rest = rest.subspan(num_miniblocks);
    for (size_t i = 0; i < widths.size() && left != 0; ++i) {
      const size_t used = std::min(left, miniblock_values);
      if (used * widths[i] > 8 * rest.size()) fail_few_deltas();
      rest = rest.subspan(std::min(miniblock_values * widths[i] / 8, rest.size()));
      left -= used;
    }
  }
  return in.size() - rest.size();
}

PlainBytes delta_strings_to_plain(const Chunk& chunk, std::span<const uint8_t> in, size_t count,
                                  bool has_prefixes) {
  const Buffer prefixes = has_prefixes ? take_lengths(in, count) : Buffer();
  const Buffer suffixes = take_lengths(in, count);
  const auto lengths_at = [&](size_t i) {
    return std::pair<size_t, size_t>(has_prefixes ? prefixes.as<uint32_t>()[i] : 0,
                                     suffixes.as<uint32_t>()[i]);
  };
  const bool is_fixed = chunk.physical == PhysicalType::kFixedLength;
  const size_t head = is_fixed ? 0 : sizeof(uint32_t);
  size_t size = 0;
  for (size_t i = 0, length = 0, left = in.size(); i < count; ++i) {
    const auto [prefix, suffix] = lengths_at(i);
    if (prefix > length || suffix > left || (is_fixed && prefix + suffix != chunk.fixed_length))
      fail<DamagedPage>("a page has a string of an impossible length");
    length = prefix + suffix;
    left -= suffix;
    size += head + length;
  }
  check_plain_size(size);

  const Buffer plain = Buffer::allocate(size);
  uint8_t* out = plain.as();
  const uint8_t* previous = out;
  for (size_t i = 0; i < count; ++i) {
    const auto [prefix, suffix] = lengths_at(i);
    const auto length = static_cast<uint32_t>(prefix + suffix);
    if (!is_fixed) std::memcpy(out, &length, sizeof(length));
    out += head;
    std::copy_n(previous, prefix, out);
    std::copy_n(in.data(), suffix, out + prefix);
    in = in.subspan(suffix);
    previous = std::exchange(out, out + length);
  }
  return {plain, size};
}

}  // namespace kote
