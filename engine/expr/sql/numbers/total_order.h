#pragma once

#include "expr/function.h"

namespace kote::sql {

/// Adds `total_eq` and `is_same`, which the optimizer makes join keys of.
void register_total_equality(FunctionRegistry& registry);

}  // namespace kote::sql
