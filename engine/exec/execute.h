#pragma once

#include "exec/run.h"
#include "plan/memory_table.h"

namespace kote {

/// All rows of `plan.columns()`, computed as the plan stands.
Columns execute(const Plan& plan, Run& run);

/// Optimises `plan`, which ends in a Project, and executes it.
Columns run_query(const Plan& plan, Run& run);

/// The optimised plan as text. A measured run executes it, and adds each operator's figures.
std::string explain_query(const Plan& plan, Run& run);

}  // namespace kote
