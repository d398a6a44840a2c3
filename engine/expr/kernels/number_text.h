#pragma once

#include "expr/function.h"

namespace kote {

/// Numbers to and from their decimal text.
void register_number_text(FunctionRegistry& registry);

}  // namespace kote
