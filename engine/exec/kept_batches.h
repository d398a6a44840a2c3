#pragma once

#include <deque>

#include "column/memory_budget.h"
#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// The batches kept from one morsel.
struct KeptBatches {
  std::deque<Columns> batches;
  size_t num_rows = 0;
  Reservation reservation;

  void add(Lane& lane, std::span<const size_t> outputs) {
    num_rows += lane.size();
    if (outputs.empty()) return;
    Columns& batch = batches.emplace_back(Columns{.num_rows = lane.size()});
    for (const size_t output : outputs) batch.vectors.push_back(lane.retain(output));
  }

  /// A batch's buffers are too small to be counted one by one.
  void reserve() {
    size_t bytes = 0;
    for (const Columns& batch : batches) {
      for (const Vector& vector : batch.vectors) bytes += vector.row_bytes();
    }
    reservation = Reservation(bytes);
  }
};

}  // namespace kote
