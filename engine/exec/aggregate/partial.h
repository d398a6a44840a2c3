#pragma once

#include <optional>
#include <vector>

#include "exec/aggregate/ascending_keys.h"
#include "exec/aggregate/group_index.h"
#include "exec/aggregate/states.h"
#include "exec/pipeline.h"
#include "exec/row_table.h"

namespace kote {

/// Columns whose rows are ordered by the partition of their keys.
struct PartitionedColumns {
  /// The keys come first. Each is flat or constant.
  std::vector<Vector> columns;
  PartitionedRows order;
  Reservation reservation;

  PartitionedColumns(std::vector<Vector> unordered, size_t num_keys, size_t num_partitions);
};

/// One lane's share of an aggregation. It aggregates for as long as that pays. Once most rows start
/// a group of their own, it only sets rows aside by partition, to be aggregated in cache later.
class PartialAggregate {
 public:
  PartialAggregate(const AggregateLayout& layout, const Settings& settings);

  /// Without text, and with what merging it will take.
  static size_t bytes_per_group(const AggregateLayout& layout);

  /// Returns about how much more memory the whole aggregation will take for it.
  size_t add(Lane& lane);
  /// No more rows will come.
  void seal();

  size_t num_groups() const {
    if (ascending_) return ascending_->size();
    return index_ ? index_->size() : 1;
  }
  /// How many keys the rows seem to be drawn from, by how often they repeat. 0 unless it sets
  /// aside.
  size_t possible_keys() const { return possible_keys_; }
  /// Set for as long as the keys have come in order. The groups are then in no index.
  const std::optional<AscendingKeys>& ascending() const { return ascending_; }
  void index_groups();
  const AggregateStates& states() const { return states_; }
  /// The layout's inputs, then positions if it needs them.
  const std::vector<PartitionedColumns>& set_aside() const { return set_aside_; }
  size_t num_partitions() const { return num_partitions_; }

  // These three need indexed groups.
  /// The keys of its groups, partitioned. Only the states can be used afterwards.
  PartitionedColumns take_keys();
  /// Adds another's groups, neither having set rows aside.
  void merge(const PartialAggregate& other);
  /// The keys, then what the states give.
  std::vector<Vector> finish(Run& run);

 private:
  std::optional<Vector> find_groups(std::span<const Vector> keys);
  size_t text_weight_of(Lane& lane) const;
  void partition_pending();

  const AggregateLayout& layout_;
  const Settings& settings_;
  size_t num_partitions_;
  size_t bytes_per_group_;
  /// Of the aggregates that keep every value.
  size_t bytes_per_row_ = 0;
  std::optional<AscendingKeys> ascending_;
  std::optional<GroupIndex> index_;
  AggregateStates states_;

  /// Since the last look at whether aggregating pays.
  size_t recent_rows_ = 0;
  size_t recent_groups_ = 0;
  bool sets_aside_ = false;
  size_t possible_keys_ = 0;
  std::vector<std::vector<Vector>> pending_;
  size_t num_pending_ = 0;
  std::vector<PartitionedColumns> set_aside_;
};

}  // namespace kote
