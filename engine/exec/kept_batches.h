#pragma once

#include <deque>

#include "column/memory_budget.h"
#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// The batches kept from one morsel. Their buffers are too small to be counted one by one, so
/// their total is reserved, in steps.
class KeptBatches {
 public:
  std::deque<Columns> batches;
  /// Of all batches added, less those dropped.
  size_t num_rows = 0;

  void add(Lane& lane, std::span<const size_t> outputs) {
    num_rows += lane.size();
    if (outputs.empty()) return;
    Columns& batch = batches.emplace_back(Columns{.num_rows = lane.size()});
    for (const size_t output : outputs) batch.vectors.push_back(lane.retain(output));
    // A join may make a morsel of any size.
    if (++num_unreserved_ > kBatchesPerStep + (batches.size() / 4)) reserve();
  }

  void drop_first() {
    num_rows -= batches.front().num_rows;
    batches.pop_front();
  }

  /// Makes the reservation that of the batches held now.
  void reserve() {
    size_t bytes = 0;
    for (const Columns& batch : batches) {
      for (const Vector& vector : batch.vectors) bytes += vector.row_bytes();
    }
    reservation_ = {};
    reservation_ = Reservation(bytes);
    num_unreserved_ = 0;
  }

 private:
  static constexpr size_t kBatchesPerStep = 32;

  Reservation reservation_;
  size_t num_unreserved_ = 0;
};

}  // namespace kote
