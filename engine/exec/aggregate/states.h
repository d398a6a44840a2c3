#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "exec/aggregate/accumulator.h"

namespace kote {

/// What an aggregation needs to know of each row, and which input is which.
struct AggregateLayout {
  /// Accumulators of the same arguments, which skip the same rows.
  struct Family {
    std::vector<size_t> accumulators;
    /// Inputs. `values` is empty if no member reads them; `is_counted` if no row is skipped.
    std::vector<size_t> values;
    std::optional<size_t> is_counted;
    /// An accumulator that counts the rows which are skipped, and is not among the others.
    std::optional<size_t> skip_count;
    size_t num_required = 0;
    bool needs_positions = false;
  };

  explicit AggregateLayout(const Aggregate& aggregate);

  const Aggregate& node;
  std::vector<Type> key_types;
  /// The keys come first.
  std::vector<ExprPtr> inputs;
  std::vector<Family> families;
  /// The calls of each accumulator.
  std::vector<std::vector<const AggregateCall*>> accumulators;
  /// Whether each group's first position is kept, as one more accumulator.
  bool tracks_order;
  bool needs_positions;
  /// Several counts are each one count of all rows, less those that they skip, which are few.
  bool shares_count = false;
};

/// Rows on their way into an aggregation.
struct AggregateInput {
  size_t size;
  /// Gives the layout's input of that index.
  std::function<const Vector&(size_t)> column;
  /// Gives int64 numbers that grow with the rows' order.
  std::function<Vector()> positions;
};

/// Every aggregate's state, for groups that someone else numbers. Belongs to one thread at a time.
class AggregateStates {
 public:
  explicit AggregateStates(const AggregateLayout& layout);

  void grow_to(size_t num_groups);
  /// `groups` holds a uint32 for each row, or nothing if the aggregation has no keys. Unless
  /// `may_be_first`, the caller knows that each group has had an earlier row.
  void add(const AggregateInput& rows, const std::optional<Vector>& groups, bool may_be_first);
  void seal();
  /// Adds group `from[i]` of `other`, which is sealed, to group `to[i]`.
  void merge(const AggregateStates& other, std::span<const uint32_t> from, const uint32_t* to);
  /// A column for each call, then first positions if the layout tracks order.
  std::vector<Vector> finish(Run& run);

 private:
  void add_family(const AggregateLayout::Family& family, const AggregateInput& rows,
                  std::optional<Vector> groups);

  const AggregateLayout& layout_;
  /// The layout's, then the shared count and the first positions if it has those.
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

}  // namespace kote
