// A chunk's page index and Bloom filter. They only save work, so a damaged one counts as absent.
#pragma once

#include <span>
#include <vector>

#include "io/byte_source.h"
#include "io/parquet/chunk.h"
#include "plan/table.h"

namespace kote {

/// A data page with its header. Rows are counted from the start of the chunk.
struct PagePlace {
  ByteRange bytes;
  RowRange rows;
};

/// All of the chunk's data pages in order, or none.
std::vector<PagePlace> page_places(const ByteSource& file, const Chunk& chunk);

/// The same pages' bounds as values of `type`, if the chunk starts at `first_row`.
std::vector<ColumnCursor::Zone> page_zones(const ByteSource& file, const Chunk& chunk,
                                           const Type& type, size_t first_row);

/// Where the Bloom filter is, if values of `type` can be looked up in it and it is no larger than
/// `max_size`. Otherwise the range is empty.
ByteRange usable_bloom_filter(const ByteSource& file, const Chunk& chunk, const Type& type,
                              size_t max_size);

bool bloom_filter_may_hold(const ByteSource& file, const Chunk& chunk, ByteRange filter,
                           std::span<const Bound> values);

}  // namespace kote
