// Functions of timestamps and durations. They read ticks as they are: a face that wants local
// time shifts the ticks first.
#pragma once

#include <optional>
#include <vector>

#include "expr/function.h"

namespace kote {

enum class Rounding : uint8_t { kDown, kUp, kHalfToEven };

/// Rounds to a multiple of `step` ticks. NaT where that is out of range.
FunctionPtr rounding_function(int64_t step, Rounding rounding);
/// The same times in another unit, rounded down. NaT where that is out of range.
FunctionPtr rescaling_function(TimeUnit unit);
/// Adds `shifts[n]` to a time that has reached `n` of the ascending `changes`, as a time zone does.
/// NaT where there is no shift, or the sum is out of range.
FunctionPtr shifting_function(std::vector<int64_t> changes,
                              const std::vector<std::optional<int64_t>>& shifts);

}  // namespace kote
