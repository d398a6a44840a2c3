#pragma once

#include "exec/run.h"

namespace kote {

/// `value` for each row of a plan, in the least memory: text that repeats becomes a dictionary.
Vector whole_column(const Plan& rows, const ExprPtr& value, Run& run);

}  // namespace kote
