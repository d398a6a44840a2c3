#pragma once

#include "bindings.h"

namespace kote::python {

/// Results that stay in the engine, to be scanned again.
void bind_stored_tables(nb::module_& module);

}  // namespace kote::python
