#pragma once

#include "bindings.h"

namespace kote::python {

void bind_boxing(nb::module_& module);
void bind_answers(nb::module_& module);

}  // namespace kote::python
