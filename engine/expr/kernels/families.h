// The families of functions that `call` finds by name. FunctionRegistry::builtin adds them all.
#pragma once

#include "expr/function.h"

namespace kote {

void register_arithmetic(FunctionRegistry& registry);
void register_comparisons(FunctionRegistry& registry);
void register_conditionals(FunctionRegistry& registry);
void register_fingerprint(FunctionRegistry& registry);
void register_logic(FunctionRegistry& registry);
void register_number_text(FunctionRegistry& registry);
void register_time_arithmetic(FunctionRegistry& registry);
void register_time_fields(FunctionRegistry& registry);

namespace sql {
/// `total_eq` and `is_same`, which the optimizer makes join keys of.
void register_total_equality(FunctionRegistry& registry);
}  // namespace sql

/// Its result type is given by the expression that calls it.
FunctionPtr cast_function();
FunctionPtr membership_function(const Vector& candidates);

}  // namespace kote
