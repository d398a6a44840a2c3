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
  /// How many rows like these go into one segment. There must be some.
  size_t rows_per_segment(const Settings& settings) const;
  /// Leaves it empty.
  Columns take();

 private:
  std::vector<std::vector<Vector>> columns_;
  size_t num_rows_ = 0;
  size_t weight_ = 0;
};

/// Turns one thread's batches into segments.
class SegmentWriter {
 public:
  SegmentWriter(SpillSpace& space, const Settings& settings) : space_(space), settings_(settings) {}

  void add(std::vector<Vector> batch, size_t num_rows);
  /// All that was added since the last call.
  std::vector<Segment> take();

 private:
  void write();

  SpillSpace& space_;
  const Settings& settings_;
  PendingBatches pending_;
  GrowingArray<std::byte> scratch_;
  std::vector<Segment> segments_;
};

/// Consecutive `pieces` as one table.
SegmentTablePtr table_of_pieces(std::span<std::vector<Segment>> pieces, std::vector<Field> fields,
                                SpillSpacePtr space);

/// Writes a pipeline's rows to disk, in order.
SegmentTablePtr spool(Pipeline& pipeline, const SpillLayout& layout, const SpillSpacePtr& space,
                      Run& run);

/// The same for `values`, in files of their own.
SpilledRows spool_values(Pipeline& pipeline, std::span<const ExprPtr> values, Run& run);

}  // namespace kote
