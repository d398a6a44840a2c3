#pragma once

#include "exec/collect.h"
#include "exec/run.h"
#include "plan/held_rows.h"

namespace kote {

/// All rows of `plan.columns()`, computed as the plan stands. Those that have no room are on disk.
HeldRows hold(const Plan& plan, Run& run);
/// A scan of those rows.
Plan held_scan(const Plan& plan, Run& run);

/// The same rows as whole columns, whatever their size.
Columns execute(const Plan& plan, Run& run);

/// The same for expressions over `plan`.
Columns compute(const Plan& plan, const std::vector<ExprPtr>& values, Run& run);

/// Optimises `plan`, which ends in a Project, for a run that is about to execute it.
Plan prepare_query(const Plan& plan, Run& run);

/// Prepares `plan` and executes it. With `take_text`, where strings may go instead, the rows are
/// the user's, and are outside the budget.
Columns run_query(const Plan& plan, Run& run, const TextSink& take_text);

/// The optimised plan as text. A measured run executes it, and adds each operator's figures.
std::string explain_query(const Plan& plan, Run& run);

}  // namespace kote
