#pragma once

#include "expr/bounds.h"

namespace kote::stored {

/// Of a flat vector. Long strings are cut, and a float that is not finite leaves no range.
Bounds bounds_of_values(const Vector& values);

/// Bounds that hold for the rows of both.
Bounds bounds_of_both(Bounds first, const Bounds& second);

}  // namespace kote::stored
