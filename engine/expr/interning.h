#pragma once

#include "expr/traverse.h"

namespace kote {

/// Gives the same object for equal expressions.
Rewriter interning();

bool are_equal(const ExprPtr& a, const ExprPtr& b);

}  // namespace kote
