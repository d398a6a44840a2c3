#pragma once

#include "io/parquet/chunk_cursor.h"
#include "io/parquet/footer.h"

namespace kote {

/// The rows of `files` in order, with `columns` matched by name. Keeps `owner` alive.
TablePtr parquet_table(std::vector<std::shared_ptr<const ParquetFile>> files,
                       std::vector<ParquetField> columns, Owner owner);

}  // namespace kote
