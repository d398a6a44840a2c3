// Stored tables. A segment is an Arrow file that is scanned in place, and a row buffer holds rows
// that are too few for one. Edits are laid over either, and a table is a chain of the results.
#pragma once

#include "io/stored/segment_file.h"
#include "plan/table.h"

namespace kote::stored {

/// Where the buffers of one of Arrow's arrays start in the file.
struct SegmentColumn {
  Type type;
  /// Of the dictionary if there are `codes`, as are `offsets` and `values`.
  std::optional<size_t> validity;
  /// int64, for strings.
  size_t offsets = 0;
  size_t values = 0;
  std::optional<size_t> codes;
  size_t num_entries = 0;
  /// For each zone.
  std::vector<Bounds> bounds;
};

/// Its parts are zones of `zone_rows` rows.
TablePtr segment_table(std::shared_ptr<const SegmentFile> file, size_t num_rows, size_t zone_rows,
                       std::vector<SegmentColumn> columns);

}  // namespace kote::stored
