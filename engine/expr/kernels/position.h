#pragma once

#include "expr/function.h"

namespace kote {

/// The kernel of a `position` function, through which SQL is written for it.
struct PositionKernel {
  std::function<Vector(const Vector&)> find;
  /// Nothing if there are many.
  std::optional<Vector> candidates;

  Vector operator()(Arguments in, const Type& /*result*/) const { return find(in[0]); }
};

/// The int64 position of a value among distinct, present `candidates`, or -1.
FunctionPtr position_function(const Vector& candidates);

}  // namespace kote
