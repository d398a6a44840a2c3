#pragma once

#include "expr/function.h"

namespace kote {

void register_fingerprint(FunctionRegistry& registry);

}  // namespace kote
