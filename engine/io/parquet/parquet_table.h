#pragma once

#include "io/parquet/chunk_cursor.h"
#include "io/parquet/footer.h"
#include "io/parquet/supplied_field.h"

namespace kote {

/// A column that no file stores, such as a partition's key.
struct ConstantField {
  Field field;
  std::vector<Vector> value_by_file;
};

/// The rows of `files` in order, with `columns`, `constants` and then `supplied`. Columns are
/// matched by name, and are missing in a file that lacks them. Keeps `owner` alive.
TablePtr parquet_table(std::vector<std::shared_ptr<const ParquetFile>> files,
                       std::vector<ParquetField> columns, std::vector<ConstantField> constants,
                       Owner owner, std::vector<SuppliedField> supplied = {});

}  // namespace kote
