#pragma once

#include "io/parquet/page_reader.h"
#include "plan/table.h"

namespace kote {

/// A column as a scan wants it.
struct ParquetField {
  Field field;
  /// If false, a null contradicts the footer, from which the caller has already chosen a type.
  bool may_hold_nulls = true;
};

/// Reads `chunk`, whose first row is row `first_row` of the table.
std::unique_ptr<ColumnCursor> chunk_cursor(const ByteSource& file, Chunk chunk,
                                           const ParquetField& column, size_t first_row,
                                           PageCache& cache, size_t& bytes_read);

}  // namespace kote
