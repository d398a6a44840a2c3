// The Window operator. Each call's result is computed whole, in row order. The input's rows then
// stream once more and look their results up, so columns that only pass through are not copied.
#pragma once

#include "exec/collect.h"

namespace kote {

/// Computes the calls of `plan`, a Window, and returns a plan of its rows that streams.
Plan stream_window(const Plan& plan, Run& run);
/// The same without ever dividing the rows on disk.
Plan window_in_memory(const Plan& plan, Run& run);

/// The rows of `root`, a Project over a Window, as a query's result. A call's result that is
/// returned as it is goes to the caller without a copy, instead of being kept.
Columns return_window(const Plan& root, Run& run, const TextSink& take_text);

}  // namespace kote
