#pragma once

#include <vector>

#include "column/array.h"

namespace kote {

/// Arrays of one type end to end, with no copy. If each is a dictionary or one constant string, the
/// whole has one dictionary.
ArrayPtr joined_array(Type type, const std::vector<ArrayPtr>& parts);

}  // namespace kote
