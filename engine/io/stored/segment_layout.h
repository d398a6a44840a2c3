// From a query's rows to the buffers of a segment.
#pragma once

#include "exec/row_stream.h"

namespace kote::stored {

struct Bytes {
  Buffer buffer;
  size_t size = 0;
};

/// As in `SegmentColumn`. Nothing is left of a value under a mask, or of an unused entry.
struct LaidOutColumn {
  Bytes validity;
  Bytes offsets;
  Bytes values;
  Bytes codes;
  size_t num_entries = 0;
  std::vector<Bounds> bounds;
};

struct SegmentRows {
  Columns columns;
  /// Before any dictionary.
  size_t bytes = 0;
};

/// The next rows, until there are `max_rows` or they take about `max_bytes`.
SegmentRows take_segment_rows(RowStream& stream, size_t max_rows, size_t max_bytes);

LaidOutColumn lay_out(const Vector& values, size_t zone_rows);

}  // namespace kote::stored
