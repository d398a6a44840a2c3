#include "io/parquet/fetching.h"

#include <algorithm>

#include "io/parquet/indexes.h"

namespace kote {
namespace {

/// Moving this much takes far less time than a request does.
constexpr size_t kCheapBytes = size_t{64} << 10;
/// In a larger file, the unwanted bytes between ranges are at most this share of the wanted.
constexpr size_t kSmallFileBytes = size_t{1} << 20;
constexpr size_t kSlackDivisor = 32;

/// A guess, for a cursor that steps from header to header. It fetches any more for itself.
ByteRange pages_before(const Chunk& chunk, size_t end_row) {
  const size_t dictionary = std::min(chunk.first_data_page - chunk.first_page, chunk.num_bytes);
  const double share = static_cast<double>(end_row) / static_cast<double>(chunk.num_rows);
  const auto data = static_cast<size_t>(static_cast<double>(chunk.num_bytes - dictionary) * share);
  return {chunk.first_page, std::min(chunk.num_bytes, dictionary + data + (4 * kCheapBytes))};
}

void add_indexed_pages(const Chunk& chunk, std::span<const PagePlace> pages,
                       std::span<const RowRange> rows, std::vector<ByteRange>& out) {
  out.push_back({chunk.first_page, pages.front().bytes.offset - chunk.first_page});
  for (const PagePlace& page : pages) {
    const auto next = std::ranges::upper_bound(rows, page.rows.begin, {}, &RowRange::end);
    if (next != rows.end() && next->begin < page.rows.end) out.push_back(page.bytes);
  }
}

}  // namespace

bool is_worth_indexing(const Chunk& chunk) {
  return chunk.offset_index.size != 0 && chunk.num_bytes > kCheapBytes;
}

Owner expect_index_bytes(const ByteSource& file, const std::vector<ByteRange>& indexes) {
  return file.expect(indexes, kCheapBytes);
}

Owner expect_pages(const ByteSource& file, std::span<const Chunk> chunks,
                   std::span<const RowRange> rows) {
  size_t num_rows = 0;
  for (const RowRange& range : rows) num_rows += range.size();
  const auto uses_index = [&](const Chunk& chunk) {
    return is_worth_indexing(chunk) && num_rows < chunk.num_rows - (chunk.num_rows / 4);
  };
  std::vector<ByteRange> indexes;
  for (const Chunk& chunk : chunks) {
    if (uses_index(chunk)) indexes.push_back(chunk.offset_index);
  }
  Owner held_indexes = expect_index_bytes(file, indexes);

  std::vector<ByteRange> ranges;
  for (const Chunk& chunk : chunks) {
    const auto pages = uses_index(chunk) ? page_places(file, chunk) : std::vector<PagePlace>();
    if (pages.empty()) {
      ranges.push_back(pages_before(chunk, rows.back().end));
    } else {
      add_indexed_pages(chunk, pages, rows, ranges);
    }
  }
  size_t wanted = 0;
  for (const ByteRange& range : ranges) wanted += range.size;
  const size_t slack = file.size() <= kSmallFileBytes ? 2 * kCheapBytes : wanted / kSlackDivisor;
  return std::make_shared<std::pair<Owner, Owner>>(std::move(held_indexes),
                                                   file.expect(ranges, slack));
}

}  // namespace kote
