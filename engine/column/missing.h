// Finding and marking missing values, under either rule.
#pragma once

#include <cstring>

#include "column/vector.h"

namespace kote {

/// For a flat vector, a byte a row that is 1 where it is missing. Empty if none is.
Buffer missing_flags(const Vector& values);
/// For a flat vector, a new buffer of a byte a row that is 1 where it is not missing.
Buffer present_flags(const Vector& values);

/// For flat booleans, a byte a row that is 1 where it is true and not missing.
Buffer true_flags(const Vector& booleans);
/// The mask of a flat or constant vector, as booleans.
Vector mask_of(const Vector& values);

/// A flat vector with the rows flagged in `flags` made missing too. `flags` may be empty.
Vector mark_missing(const Vector& values, const Buffer& flags);

/// The union of two masks of `size` rows, either of which may be empty.
Buffer merge_masks(const Buffer& a, const Buffer& b, size_t size);

/// How many of `size` bytes, each 0 or 1, are 1.
size_t count_flags(const uint8_t* flags, size_t size);

inline bool any_flag(const uint8_t* flags, size_t size) {
  return std::memchr(flags, 1, size) != nullptr;
}

}  // namespace kote
