#pragma once

#include "column/integer_set.h"
#include "exec/pipeline.h"

namespace kote {

/// The distinct values of a pipeline's one output, an int64, without holding its rows.
/// Nothing if some may be missing, or they lie so far apart that the rows would take less memory.
std::optional<IntegerSet> collect_integers(Pipeline& pipeline);

}  // namespace kote
