#pragma once

#include "bindings.h"

namespace kote::python {

/// SQL's types, as `sql::SqlType`, and its functions of one row.
void bind_sql_scalars(nb::module_& module);

}  // namespace kote::python
