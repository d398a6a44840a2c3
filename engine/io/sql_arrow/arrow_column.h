#pragma once

#include "column/array.h"
#include "expr/sql/sql_type.h"

struct ArrowArrayStream;

namespace kote::sql {

/// Reads a stream of one column's chunks to its end, and keeps their memory. The caller has chosen
/// `type` from the stream's.
ArrayPtr import_sql_column(ArrowArrayStream& stream, SqlType type);

}  // namespace kote::sql
