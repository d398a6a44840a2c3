#pragma once

#include <span>
#include <vector>

#include "column/vector.h"
#include "expr/sql/sql_type.h"

struct ArrowArray;

namespace kote::sql {

/// How text and blobs are laid out: as Arrow's `string`, or as its `string_view`.
enum class TextLayout : uint8_t { kOffsets, kViews };

/// An Arrow array in memory that nothing else refers to. kote.sql.results.arrow has its type.
struct ArrowChunk {
  size_t length = 0;
  size_t null_count = 0;
  /// The first is the validity bitmap, which is empty if there is no NULL.
  std::vector<Buffer> buffers = {};
  std::vector<ArrowChunk> children = {};
  /// One, for an enum.
  std::vector<ArrowChunk> dictionary = {};

  /// Hands the memory over, after which it no longer counts against the budget.
  void move_to(ArrowArray& array) &&;
};

/// The rows of `parts`, in one chunk unless they are too much for 32-bit offsets.
std::vector<ArrowChunk> to_arrow_chunks(std::span<const Vector> parts, const SqlType& type,
                                        TextLayout layout);

/// Whether a flat vector's values are Arrow's as they are.
bool has_arrow_layout(const SqlType& type);

}  // namespace kote::sql
