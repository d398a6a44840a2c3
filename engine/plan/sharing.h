#pragma once

#include <functional>
#include <mutex>

#include "plan/held_rows.h"
#include "plan/plan.h"

namespace kote {

/// What the uses of a shared plan have in common during one run.
struct SharedResult {
  std::mutex mutex;
  std::optional<HeldRows> rows;
};

/// The same rows and columns, computed once in a run however many times they are used.
Plan shared(const Plan& plan);

/// Readies every Shared node for one run. A plan that is used once, or only scans, takes the node's
/// place. Any other is narrowed to the columns that its uses need, and goes through `optimize`.
Plan resolve_sharing(const Plan& root, const std::function<Plan(const Plan&)>& optimize);

}  // namespace kote
