#pragma once

#include <deque>
#include <map>

#include "exec/kept_batches.h"

namespace kote {

/// A query's rows in order, computed in parallel a little ahead of the reader.
///
/// Threads work only inside `take`, so a stream may be left alone or dropped at any point. It holds
/// about one morsel for each thread. One thread at a time may use it.
class RowStream {
 public:
  /// Optimises the query. Operators that need all their input, such as a sort, run now.
  RowStream(const Plan& plan, std::span<const ExprPtr> values, Run& run);

  const std::vector<Type>& types() const { return types_; }

  /// The next `num_rows` rows, or all that are left, in batches of which none is empty.
  std::vector<Columns> take(size_t num_rows);
  /// The same as whole columns.
  Columns take_joined(size_t num_rows);
  /// How many of the next `num_rows` rows to take, so that their text is a modest share of the
  /// budget. At least 1.
  size_t modest_count(size_t num_rows);
  /// Makes rows that were just taken the next ones again.
  void put_back(std::vector<Columns> batches);

 private:
  /// A lane, and how far it has come in its morsel.
  struct Worker {
    std::optional<Lane> lane;
    KeptBatches* morsel = nullptr;
    /// Of the morsel's batches that are still kept.
    size_t bytes = 0;
  };

  void compute_ahead(size_t num_rows);
  void drive(Worker& worker, size_t num_rows);
  bool start_morsel(Worker& worker, size_t num_rows);
  /// Moves to `ready_` the batches that have none unfinished before them.
  void release_in_order();

  Run& run_;
  /// Empty once all rows are computed.
  std::optional<Pipeline> pipeline_;
  std::vector<Type> types_;
  std::vector<size_t> outputs_;
  std::deque<Worker> workers_;

  /// Guards `started_` and the choice of a morsel.
  std::mutex mutex_;
  /// The morsels that are begun and not yet released, by number.
  std::map<size_t, KeptBatches> started_;
  size_t num_released_ = 0;
  std::deque<Columns> ready_;
  size_t num_ready_rows_ = 0;
  /// Of `started_` and `ready_` together.
  std::atomic<size_t> num_held_rows_ = 0;
};

}  // namespace kote
