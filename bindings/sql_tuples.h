#pragma once

#include "bindings.h"

namespace kote::python {

/// SQL's rows as Python's tuples.
void bind_sql_tuples(nb::module_& module);

}  // namespace kote::python
