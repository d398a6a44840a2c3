#pragma once

#include <span>

#include "column/vector.h"

struct ArrowArray;
struct ArrowSchema;

namespace kote {

/// Strings in the layout of Arrow's `large_string`.
struct PackedText {
  size_t size;
  /// Holds all that follows.
  Buffer memory;
  /// Null if no string is missing.
  const uint8_t* validity;
  const int64_t* offsets;
  const char* text;

  /// Describes this through Arrow's C interface. The array keeps the memory alive.
  void describe(ArrowSchema& schema, ArrowArray& array) const;
};

PackedText pack_text(std::span<const Vector> parts);

}  // namespace kote
