#pragma once

#include <string_view>
#include <vector>

#include "plan/plan.h"

namespace kote {

/// Which code in exec/window/ computes a call.
enum class WindowFamily : uint8_t {
  /// Any aggregate, over the row's whole partition.
  kAggregate,
  kRowNumber,
  kRunning,
  kNeighbour,
  kRank,
  kMoving,
  kLeaders,
  /// Those of exec/frames/, which address sorted rows by position.
  kPositional,
};

WindowFamily window_family(std::string_view function);

/// `call` with its arguments checked, and a new column for its result.
WindowCall bind_window_call(WindowCall call);

/// The aggregate that a call named "framed_" and the aggregate computes for each frame.
AggregateCall framed_aggregate(const WindowCall& call);

}  // namespace kote
