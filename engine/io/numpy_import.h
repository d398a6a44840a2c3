#pragma once

#include <cstddef>
#include <optional>

#include "column/array.h"

namespace kote {

/// Values a fixed number of bytes apart, which may be zero or negative.
struct Strided {
  const void* data;
  ptrdiff_t stride;
};

/// Reads `values` in place. `mask` is a byte a row that is not zero where the value is missing.
ArrayPtr strided_array(Type type, size_t size, Strided values, std::optional<Strided> mask,
                       Owner owner);

}  // namespace kote
