#pragma once

#include "plan/plan.h"

namespace kote {

/// Whether statistics show that `condition` is true of no row of `plan`. No row is read.
bool is_ruled_out(const Plan& plan, const ExprPtr& condition);

}  // namespace kote
