#pragma once

#include "expr/function.h"

namespace kote {

/// How many of the ascending `edges` are below a value, or with `or_equal` not above it, as an
/// int64. The edges are flat, of eight bytes each, and none is missing. Masked where the value is
/// missing.
FunctionPtr edge_counter(const Vector& edges, bool or_equal);

}  // namespace kote
