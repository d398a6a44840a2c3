#pragma once

#include "exec/spill/segment_table.h"
#include "exec/spill/stripes.h"

namespace kote {

/// Batches that are waiting to be joined.
class PendingBatches {
 public:
  void add(std::vector<Vector> batch, size_t num_rows);
  size_t num_rows() const { return num_rows_; }
  /// With every value written out.
  size_t weight() const { return weight_; }
  /// Leaves it empty.
  Columns take();

 private:
  std::vector<std::vector<Vector>> columns_;
  size_t num_rows_ = 0;
  size_t weight_ = 0;
};

/// How many rows of this weight go into one segment.
size_t rows_per_segment(size_t num_rows, size_t weight, const Settings& settings);

/// Writes a pipeline's rows to disk, in order.
SegmentTablePtr spool(Pipeline& pipeline, const SpillLayout& layout, const SpillSpacePtr& space,
                      Run& run);

/// The same for `values`, in files of their own.
SpilledRows spool_values(Pipeline& pipeline, std::span<const ExprPtr> values, Run& run);

}  // namespace kote
