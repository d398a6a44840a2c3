#pragma once

#include "exec/join/matches.h"

namespace kote {

/// An int64 for each left row: the first of the right rows of `key` for which `residual` is true,
/// or -1. `residual` is over the left columns and `match`, the right row. Pairs are tried a batch
/// at a time, and a left row's only until one passes.
ExprPtr first_passing(std::shared_ptr<const Matches> matches, const ExprPtr& key,
                      const ExprPtr& match, const ExprPtr& residual, Run& run);

}  // namespace kote
