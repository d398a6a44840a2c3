// Operators whose rows meet only if their keys are equal. Their input goes to hash partitions, each
// partition is worked on in memory, and the results are merged by position if their order matters.
#pragma once

#include "exec/intake.h"
#include "exec/join/probe.h"
#include "exec/pipeline.h"
#include "plan/held_rows.h"

namespace kote {

/// The keys of `aggregate`, then its calls, over the pipeline's rows.
SpilledRows aggregate_on_disk(Pipeline& input, const Aggregate& aggregate, Run& run);

/// The columns of `plan`, a Window with keys. `input` gives the rows of its input.
SpilledRows window_on_disk(const Plan& plan, Pipeline& input, size_t work_per_row, Run& run);

/// The `wanted` columns of `plan`, a Join with keys to be equal. `right` gives the rows of its
/// right input, and is destroyed before the left is run.
Probe join_on_disk(const Plan& plan, std::span<const ExprPtr> wanted, std::unique_ptr<Intake> right,
                   Run& run);

}  // namespace kote
