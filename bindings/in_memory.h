#pragma once

#include "bindings.h"

namespace kote::python {

/// Short cuts for rows that are all in memory.
void bind_in_memory(nb::module_& module);

}  // namespace kote::python
