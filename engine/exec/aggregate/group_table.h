#pragma once

#include <optional>
#include <vector>

#include "exec/aggregate/accumulator.h"
#include "exec/aggregate/group_index.h"
#include "exec/pipeline.h"

namespace kote {

/// What an aggregation asks of its pipeline, and which output is which.
struct AggregateLayout {
  /// Aggregates of the same arguments, which skip the same rows.
  struct Family {
    std::vector<size_t> calls;
    /// Outputs. `values` is empty if no member reads them; `is_counted` if there are no arguments.
    std::vector<size_t> values;
    std::optional<size_t> is_counted;
  };

  explicit AggregateLayout(const Aggregate& aggregate);

  const Aggregate& node;
  std::vector<Type> key_types;
  /// The keys come first.
  std::vector<ExprPtr> outputs;
  std::vector<Family> families;
  /// Whether tables keep each group's first position, as one more accumulator.
  bool tracks_order;
};

/// Groups and their aggregates' states. Belongs to one thread at a time.
class GroupTable {
 public:
  explicit GroupTable(const AggregateLayout& layout);

  size_t size() const { return index_ ? index_->size() : 1; }
  /// Adds the lane's batch. Batches must come in order.
  void add(Lane& lane);
  /// Adds the `groups` of `other`, which have the given `keys`.
  void merge(const GroupTable& other, std::span<const uint32_t> groups,
             std::span<const Vector> keys);

  std::vector<Vector> keys() const { return index_ ? index_->keys() : std::vector<Vector>(); }
  /// Frees what only `add` and `keys` need.
  void drop_keys() { index_.reset(); }
  /// The keys, the aggregates, and first positions if the layout tracks order.
  std::vector<Vector> finish();

 private:
  /// Empty if there are no keys.
  Vector find_groups(std::span<const Vector> keys);
  void add_family(const AggregateLayout::Family& family, Lane& lane, Vector groups);

  const AggregateLayout& layout_;
  std::optional<GroupIndex> index_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

}  // namespace kote
