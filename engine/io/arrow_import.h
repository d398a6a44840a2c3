#pragma once

#include "column/array.h"

struct ArrowArrayStream;

namespace kote {

/// Reads a stream of one column's chunks to its end. Their memory is then used in place.
ArrayPtr import_arrow_column(ArrowArrayStream& stream, Type type);

}  // namespace kote
