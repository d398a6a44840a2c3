#pragma once

#include "bindings.h"

namespace kote::python {

/// Scans of tables that a Python object answers for.
void bind_foreign_tables(nb::module_& module);

/// That object, or None for any other table.
nb::object foreign_source_of(const Table& table);

}  // namespace kote::python
