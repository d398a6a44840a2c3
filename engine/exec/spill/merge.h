#pragma once

#include "exec/run.h"
#include "exec/spill/segment_table.h"

namespace kote {

struct MergeKey {
  size_t field;
  SortOrder order = {};
};

/// The rows of `runs`, each sorted by `keys`, as one sorted table. Ties keep the order of the runs.
/// There is at least one run. The merging is done as the table is read, a part at a time.
TablePtr merge_runs(std::vector<SegmentTablePtr> runs, std::vector<MergeKey> keys, Run& run);

}  // namespace kote
