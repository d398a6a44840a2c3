#pragma once

#include "bindings.h"
#include "plan/plan.h"

namespace kote::python {

/// Windows, and the means to drop one from a plan once it is unused.
void bind_windows(nb::module_& module, nb::class_<Plan>& plan);

}  // namespace kote::python
