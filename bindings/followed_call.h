#pragma once

#include "bindings.h"

namespace kote::python {

void bind_followed_call(nb::module_& module);

}  // namespace kote::python
