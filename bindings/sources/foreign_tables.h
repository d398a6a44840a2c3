#pragma once

#include "bindings.h"

namespace kote::python {

/// The Python object that answers for `table`, or None for any other table.
nb::object foreign_source_of(const Table& table);

}  // namespace kote::python
