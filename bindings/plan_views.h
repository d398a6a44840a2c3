#pragma once

#include "bindings.h"

namespace kote::python {

/// Plans and expressions taken apart, read-only, for Python to write as SQL.
void bind_plan_views(nb::module_& module);

}  // namespace kote::python
