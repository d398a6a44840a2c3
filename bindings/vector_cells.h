#pragma once

#include "bindings.h"

namespace kote::python {

void bind_vector_cells(nb::module_& module);

}  // namespace kote::python
