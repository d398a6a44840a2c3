#pragma once

#include "column/array.h"

namespace kote {

/// Reads NumPy's fixed-width text in place: `width` code points a row, padded with zeros. A row
/// with a code point that UTF-8 cannot hold is missing.
ArrayPtr code_point_array(const uint32_t* points, size_t size, size_t width, Owner owner);

}  // namespace kote
