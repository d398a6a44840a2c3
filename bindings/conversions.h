#pragma once

#include "bindings.h"

namespace kote::python {

/// Conversions between text, times and bins, and the keeping of costly values.
void bind_conversions(nb::module_& module);

}  // namespace kote::python
