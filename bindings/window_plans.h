#pragma once

#include "bindings.h"
#include "plan/plan.h"

namespace kote::python {

/// Adds the methods for windows to the class `Plan`.
void bind_windows(nb::class_<Plan>& plan);

}  // namespace kote::python
