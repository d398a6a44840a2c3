// Which bytes of a remote file are needed for some rows of a row group.
#pragma once

#include <span>

#include "io/byte_source.h"
#include "io/parquet/chunk.h"
#include "plan/table.h"

namespace kote {

/// Whether finding single pages could save more than the round trip to their index costs.
bool is_worth_indexing(const Chunk& chunk);

/// Starts to fetch the pages of `rows`, which ascend and are counted from the row group's start.
Owner expect_pages(const ByteSource& file, std::span<const Chunk> chunks,
                   std::span<const RowRange> rows);

/// Starts to fetch indexes, which lie close together.
Owner expect_index_bytes(const ByteSource& file, const std::vector<ByteRange>& indexes);

}  // namespace kote
