#pragma once

#include "bindings.h"

namespace kote::python {

/// Row buffers, and the tables that are made of others.
void bind_stored_parts(nb::module_& module);
void bind_segments(nb::module_& module);

}  // namespace kote::python
