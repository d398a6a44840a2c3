#pragma once

#include <vector>

#include "column/array.h"
#include "io/csv/segment.h"

namespace kote::csv {

/// The segments of one column, none empty.
struct StoredColumn {
  std::vector<Segment> segments;
  /// If set, the segments hold codes into it.
  Dictionary dictionary;
};

/// `type` is a string for text, float64 for floats, and for the rest float64 or 64 bits of integer.
ArrayPtr segmented_array(std::shared_ptr<const StoredColumn> column, Type type);

}  // namespace kote::csv
