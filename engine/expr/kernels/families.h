// Each family of functions lives in the file of its name.
#pragma once

#include "expr/function.h"

namespace kote {

void register_arithmetic(FunctionRegistry& registry);
void register_comparisons(FunctionRegistry& registry);
void register_conditionals(FunctionRegistry& registry);
void register_logic(FunctionRegistry& registry);

/// Its result type is given by the expression that calls it.
FunctionPtr cast_function();
FunctionPtr membership_function(const Vector& candidates);

}  // namespace kote
