// SQL's values to and from Arrow's layouts, through its C interface.
//
//   arrow_rows.h      some rows of one Arrow array, of any type, as a vector
//   arrow_column.h    a column of such arrays, converted a batch at a time as it is scanned
//   arrow_chunk.h     a vector as an Arrow array
//   arrow_result.h    a query's rows as Arrow arrays, on every core
#pragma once

#include <span>

#include "column/vector.h"
#include "expr/sql/sql_type.h"

struct ArrowArray;
struct ArrowSchema;

namespace kote::sql {

/// An Arrow array, and the type that it is read as. `owner` keeps its buffers alive.
struct ArrowView {
  const ArrowSchema& schema;
  const ArrowArray& array;
  const SqlType& type;
  const Owner& owner;
};

/// A flat vector, whose text may point into the array. A negative row gives NULL.
Vector read_arrow_rows(const ArrowView& view, std::span<const int64_t> rows);

/// For a dictionary array, the entry of each row as an int64, or -1 for NULL.
Buffer read_arrow_entries(const ArrowView& view, std::span<const int64_t> rows);

}  // namespace kote::sql
