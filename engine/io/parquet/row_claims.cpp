#include "io/parquet/row_claims.h"

#include <algorithm>
#include <numeric>

#include "io/parquet/page_reader.h"
#include "io/size_error.h"

namespace kote {
namespace {

/// Only columns that are nearly constant come near this.
constexpr size_t kTrustedRowsPerByte = 256;
constexpr size_t kMaxRowsWithoutColumns = size_t{1} << 32;

/// A nested column has at least one value for each row.
bool holds_its_rows(const ByteSource& bytes, const Chunk& chunk) try {
  PageCache cache;
  size_t bytes_read = 0;
  PageReader pages(bytes, chunk, cache, bytes_read);
  size_t num_values = 0;
  for (size_t offset = chunk.first_page; num_values < chunk.num_rows;) {
    if (offset - chunk.first_page >= chunk.num_bytes + Chunk::kForgivenBytes) return false;
    const Page page = pages.page_at(offset);
    num_values += page.header.holds_rows() ? page.header.num_values : 0;
    offset = page.end();
  }
  return true;
} catch (const DamagedPage&) {
  return false;
}

bool hold_their_rows(const ParquetFile& file) {
  const ByteSource& bytes = file.bytes();
  std::vector<Chunk> chunks;
  std::vector<ByteRange> ranges;
  // Row groups that shared their pages could multiply the rows without end.
  size_t room = bytes.size();
  for (size_t group = 0; group < file.row_group_sizes().size(); ++group) {
    if (file.row_group_sizes()[group] == 0) continue;
    const Chunk& chunk = chunks.emplace_back(file.chunk(group, {.leaf = 0}));
    ranges.push_back({chunk.first_page, chunk.num_bytes});
    if (chunk.num_bytes > room || !bytes.contains(ranges.back())) return false;
    room -= chunk.num_bytes;
  }
  const Owner fetched = bytes.expect(ranges, room);
  return std::ranges::all_of(chunks, [&](const Chunk& it) { return holds_its_rows(bytes, it); });
}

}  // namespace

void check_row_claims(const ParquetFile& file) {
  const size_t rows = std::reduce(file.row_group_sizes().begin(), file.row_group_sizes().end());
  if (rows / kTrustedRowsPerByte <= file.bytes().size()) return;
  if (file.columns().empty() ? rows <= kMaxRowsWithoutColumns : hold_their_rows(file)) return;
  fail<SizeError>(file.bytes().name(), " claims ", rows, " rows, which its ", file.bytes().size(),
                  " bytes do not hold");
}

}  // namespace kote
