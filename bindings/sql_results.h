#pragma once

#include "bindings.h"

namespace kote::python {

void bind_sql_results(nb::module_& module);

}  // namespace kote::python
