#pragma once

#include "bindings.h"

namespace kote::python {

void bind_matrices(nb::module_& module);

}  // namespace kote::python
