#pragma once

#include "exec/run.h"

namespace kote {

/// `value` for each row of a plan, in the least memory: text that repeats becomes a dictionary.
Vector whole_column(const Plan& rows, const ExprPtr& value, Run& run);

/// `value`, which depends only on the `reads` of `source`, for each row of that array, from one
/// evaluation of each entry. Nothing unless all of the array has one dictionary.
std::optional<Vector> whole_column_by_entries(const Array& source, std::span<const ExprPtr> reads,
                                              const ExprPtr& value, Run& run);

}  // namespace kote
