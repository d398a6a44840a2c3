#include "io/parquet/indexes.h"

#include <arrow/io/memory.h>
#include <parquet/bloom_filter.h>
#include <parquet/page_index.h>

#include <algorithm>

#include "io/parquet/thrift_limits.h"
#include "io/parquet/varint.h"

namespace kote {
namespace {

/// Writers that do not give a Bloom filter's length put a header of less than this before it.
constexpr size_t kMaxBloomHeader = 32;
/// Room for the largest Bloom filter that the format allows, or the index of a million pages.
constexpr size_t kMaxIndexBytes = (size_t{128} << 20) + kMaxBloomHeader;

bool is_present(const ByteSource& file, ByteRange index) {
  return index.size != 0 && index.size <= kMaxIndexBytes && file.contains(index);
}

std::string bytes_in(const ByteSource& file, ByteRange range) {
  std::string bytes(range.size, '\0');
  file.read(range.offset, range.size, bytes.data());
  return bytes;
}

/// The header starts with a tag, and then the number of bytes as a zigzag varint.
size_t bloom_length_from_header(const ByteSource& file, size_t offset) {
  constexpr char kFirstInt32Field = 0x15;
  if (!file.contains({offset, kMaxBloomHeader})) return 0;
  const std::string header = bytes_in(file, {offset, kMaxBloomHeader});
  if (header[0] != kFirstInt32Field) return 0;
  std::span rest(reinterpret_cast<const uint8_t*>(header.data()) + 1, header.size() - 1);
  const std::optional<uint64_t> zigzag = take_varint(rest, 32);
  return zigzag ? (*zigzag / 2) + kMaxBloomHeader : 0;
}

uint64_t bloom_hash(const parquet::BloomFilter& filter, const Bound& value, PhysicalType physical) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return filter.Hash(std::string_view(*text));
  }
  const auto* number = std::get_if<int64_t>(&value);
  const auto bits = number != nullptr ? *number : static_cast<int64_t>(std::get<uint64_t>(value));
  return physical == PhysicalType::kInt32 ? filter.Hash(static_cast<int32_t>(bits))
                                          : filter.Hash(bits);
}

}  // namespace

std::vector<PagePlace> page_places(const ByteSource& file, const Chunk& chunk) try {
  if (!is_present(file, chunk.offset_index)) return {};
  const std::string stored = bytes_in(file, chunk.offset_index);
  const auto index =
      parquet::OffsetIndex::Make(stored.data(), std::ssize(stored), thrift_limits(stored.size()));
  std::vector<PagePlace> pages;
  for (const parquet::PageLocation& location : index->page_locations()) {
    const PagePlace page{
        {static_cast<size_t>(location.offset), static_cast<size_t>(location.compressed_page_size)},
        {static_cast<size_t>(location.first_row_index), chunk.num_rows}};
    const bool follows = pages.empty()
                             ? page.rows.begin == 0 && page.bytes.offset >= chunk.first_page
                             : page.rows.begin > pages.back().rows.begin &&
                                   page.bytes.offset == pages.back().bytes.end();
    if (!follows || page.rows.begin >= chunk.num_rows || !file.contains(page.bytes)) return {};
    if (!pages.empty()) pages.back().rows.end = page.rows.begin;
    pages.push_back(page);
  }
  return pages;
} catch (const parquet::ParquetException&) {
  return {};
}

std::vector<ColumnCursor::Zone> page_zones(const ByteSource& file, const Chunk& chunk,
                                           const Type& type, size_t first_row) try {
  // Where the chunk has no statistics, its writer's are not to be trusted.
  if (!chunk.statistics.min || !is_present(file, chunk.column_index)) return {};
  const std::vector<PagePlace> pages = page_places(file, chunk);
  const std::string stored = bytes_in(file, chunk.column_index);
  const auto index = parquet::ColumnIndex::Make(*chunk.descriptor, stored.data(),
                                                std::ssize(stored), thrift_limits(stored.size()));
  const size_t count = pages.size();
  if (index->null_pages().size() != count || index->encoded_min_values().size() != count ||
      index->encoded_max_values().size() != count) {
    return {};
  }
  std::vector<ColumnCursor::Zone> zones;
  for (size_t page = 0; page < count; ++page) {
    Statistics statistics;
    if (index->null_counts().size() == count) statistics.null_count = index->null_counts()[page];
    if (!index->null_pages()[page]) {
      statistics.min = index->encoded_min_values()[page];
      statistics.max = index->encoded_max_values()[page];
    }
    const RowRange rows = pages[page].rows;
    zones.push_back({first_row + rows.end, chunk.bounds(statistics, rows.size(), type)});
  }
  return zones;
} catch (const parquet::ParquetException&) {
  return {};
}

ByteRange usable_bloom_filter(const ByteSource& file, const Chunk& chunk, const Type& type,
                              size_t max_size) {
  // Equal floats may have different bits, and the other kinds are not held as they are stored.
  const bool is_number =
      chunk.physical == PhysicalType::kInt32 || chunk.physical == PhysicalType::kInt64;
  const bool is_bytes = chunk.physical >= PhysicalType::kByteArray;
  const bool is_as_stored =
      type.is_string() ? is_bytes && chunk.meaning == Meaning::kAsStored : is_number;
  ByteRange filter = chunk.bloom_filter;
  if (filter.offset == 0 || !is_as_stored) return {};
  if (filter.size == 0 && !file.is_remote())
    filter.size = bloom_length_from_header(file, filter.offset);
  return is_present(file, filter) && filter.size <= max_size ? filter : ByteRange{};
}

bool bloom_filter_may_hold(const ByteSource& file, const Chunk& chunk, ByteRange filter,
                           std::span<const Bound> values) try {
  arrow::io::BufferReader stored(arrow::Buffer::FromString(bytes_in(file, filter)));
  const auto bits =
      parquet::BlockSplitBloomFilter::Deserialize(parquet::default_reader_properties(), &stored);
  return std::ranges::any_of(values, [&](const Bound& value) {
    return bits.FindHash(bloom_hash(bits, value, chunk.physical));
  });
} catch (const parquet::ParquetException&) {
  return true;
}

}  // namespace kote
