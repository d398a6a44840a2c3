#pragma once

#include "bindings.h"

namespace kote::python {

/// Functions that are made from parameters, rather than found by name.
void bind_functions(nb::module_& module);

}  // namespace kote::python
