#pragma once

#include "exec/spill/segment_table.h"
#include "exec/spill/stripes.h"

namespace kote {

/// How many partitions rows are split into, each time that they are split. Inputs that are split
/// alike have equal keys in partitions of the same number.
using Fanouts = std::vector<size_t>;

struct PartitionLoad {
  /// The memory that work on a partition takes, besides its rows.
  size_t work_per_row;
  /// Of the rows of another input, which will be split alike.
  size_t partner_width = 0;
};

/// Rows on disk, divided by the hash of their keys. Within a partition they keep their order.
class HashPartitions {
 public:
  /// Splits until a typical partition fits a thread's share of memory. One that is still larger has
  /// a frequent key, which no split would divide. `keys` are among the layout's columns.
  HashPartitions(Pipeline& pipeline, const SpillLayout& layout, std::span<const ExprPtr> keys,
                 PartitionLoad load, Run& run);
  HashPartitions(Pipeline& pipeline, const SpillLayout& layout, std::span<const ExprPtr> keys,
                 const Fanouts& fanouts, Run& run);

  const Fanouts& fanouts() const { return fanouts_; }
  size_t count() const { return tables_.size(); }
  size_t num_rows() const;
  const SegmentTable& table(size_t partition) const { return *tables_[partition]; }
  /// Gives the layout's columns.
  Plan rows_of(size_t partition) const;

 private:
  HashPartitions(const SpillLayout& layout, std::span<const ExprPtr> keys, Run& run);

  std::vector<SegmentTablePtr> split(Pipeline& pipeline, const SpillLayout& layout,
                                     const SpillSpacePtr& space, Run& run) const;
  void split_first(Pipeline& pipeline, const SpillLayout& layout, size_t fanout, Run& run);
  void split_again(size_t fanout, Run& run);

  std::vector<ExprPtr> columns_;
  std::vector<size_t> key_fields_;
  size_t thread_bytes_;
  Fanouts fanouts_;
  std::vector<SegmentTablePtr> tables_;
};

}  // namespace kote
