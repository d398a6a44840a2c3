#pragma once

#include "expr/function.h"

namespace kote {

/// The int64 position of a value among distinct, present `candidates`, or -1.
FunctionPtr position_function(const Vector& candidates);

}  // namespace kote
