#include "codecs.h"

#include <arrow/util/compression.h>

#include <map>

#include "io/parquet/chunk.h"
#include "io/parquet/rle_decoder.h"
#include "io/parquet/snappy.h"

namespace kote::fuzz {
namespace {

constexpr size_t kMaxSnappyBytes = 1 << 17;
constexpr size_t kMaxRunValues = 3000;

arrow::util::Codec& arrow_codec(int number) {
  static std::map<int, std::unique_ptr<arrow::util::Codec>> codecs;
  auto& codec = codecs[number];
  if (!codec) codec = *arrow::util::Codec::Create(static_cast<arrow::Compression::type>(number));
  return *codec;
}

const uint8_t* data_of(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

/// Of up to five bytes.
std::optional<uint64_t> take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 35 && !bytes.empty(); shift += 7) {
    const uint8_t next = bytes.front();
    bytes.remove_prefix(1);
    value |= uint64_t{next & 0x7FU} << shift;
    if (next < 0x80) return value;
  }
  return std::nullopt;
}

Cell by_our_snappy(std::string_view stream, size_t size, bool is_text) try {
  const Buffer in = Buffer::copy_of(stream.data(), stream.size());
  const Buffer out = Buffer::allocate(size);
  decompress_snappy({in.as(), stream.size()}, {out.as(), size}, is_text);
  return std::string(out.as<char>(), size);
} catch (const DamagedPage&) {
  return std::nullopt;
}

Cell by_arrows_snappy(std::string_view stream, size_t size) {
  std::string out(size, '\0');
  const auto written = arrow_codec(arrow::Compression::SNAPPY)
                           .Decompress(std::ssize(stream), data_of(stream), std::ssize(out),
                                       reinterpret_cast<uint8_t*>(out.data()));
  return written.ok() ? Cell(out) : std::nullopt;
}

uint32_t bits_at(std::string_view bytes, size_t first, size_t count) {
  uint32_t value = 0;
  for (size_t bit = 0; bit < count; ++bit)
    value |= ((data_of(bytes)[(first + bit) / 8] >> ((first + bit) % 8)) & 1U) << bit;
  return value;
}

/// As many values as there are, up to a limit.
std::vector<uint32_t> values_of_runs(std::string_view bytes, size_t width) {
  std::vector<uint32_t> values;
  while (const auto header = take_varint(bytes)) {
    const bool is_packed = (*header & 1) != 0;
    const size_t count = (*header >> 1) * (is_packed ? 8 : 1);
    const size_t size = is_packed ? count * width / 8 : (width + 7) / 8;
    for (size_t i = 0; i < count && values.size() < kMaxRunValues; ++i) {
      if ((is_packed ? (i + 1) * width : 8 * size) > 8 * bytes.size()) return values;
      values.push_back(is_packed ? bits_at(bytes, i * width, width) : bits_at(bytes, 0, 8 * size));
    }
    bytes.remove_prefix(std::min(size, bytes.size()));
  }
  return values;
}

template <class Read>
bool is_refused(Read read) try {
  read();
  return false;
} catch (const DamagedPage&) {
  return true;
}

}  // namespace

std::string compressed(std::string_view bytes, int codec) {
  arrow::util::Codec& arrows = arrow_codec(codec);
  std::string out(arrows.MaxCompressedLen(std::ssize(bytes), data_of(bytes)), '\0');
  out.resize(*arrows.Compress(std::ssize(bytes), data_of(bytes), std::ssize(out),
                              reinterpret_cast<uint8_t*>(out.data())));
  return out;
}

void check_snappy(std::string_view bytes) {
  std::string_view elements = bytes;
  const size_t size = take_varint(elements).value_or(1);
  const std::string packed = compressed(bytes, arrow::Compression::SNAPPY);
  for (const bool is_text : {false, true}) {
    require(by_our_snappy(packed, bytes.size(), is_text) == bytes, "Snappy undoes Arrow's");
    if (size == 0 || size > kMaxSnappyBytes) continue;
    require(by_our_snappy(bytes, size, is_text) == by_arrows_snappy(bytes, size),
            "Snappy takes and refuses what Arrow's does");
  }
}

void check_runs(Input input) {
  const size_t width = input.byte() % 33;
  Chance chance(input.byte());
  chance.pick_cpu_level();
  const std::vector<uint32_t> values = values_of_runs(input.rest(), width);
  const Buffer padded = Buffer::copy_of(input.rest().data(), input.rest().size());
  RleDecoder decoder({padded.as(), input.rest().size()}, width);
  for (size_t done = 0, count = 0; done < values.size(); done += count) {
    count = std::min(1 + chance.below(200), values.size() - done);
    const auto expected = std::span(values).subspan(done, count);
    const uint32_t largest = std::ranges::max(expected);
    const size_t way = chance.below(4);
    if (way == 0 || largest == UINT32_MAX) {
      decoder.skip(count);
    } else if (way == 1 && width == 1 && largest <= 1) {
      const Buffer flags = Buffer::allocate(count);
      decoder.read_flags(flags.as(), count);
      require(std::ranges::equal(std::span(flags.as(), count), expected), "flags are as written");
    } else {
      const Buffer buffer = Buffer::of<uint32_t>(count);
      auto* codes = buffer.as<uint32_t>();
      require(
          way != 2 || is_refused([&] { RleDecoder(decoder).read_codes(codes, count, largest); }),
          "a code beyond the dictionary is refused");
      decoder.read_codes(codes, count, largest + 1);
      require(std::ranges::equal(std::span(codes, count), expected), "codes are as written");
    }
  }
  require(values.size() == kMaxRunValues || is_refused([&] { decoder.skip(1); }),
          "no value follows the last");
}

}  // namespace kote::fuzz
