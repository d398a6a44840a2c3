#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/byte_source.h"
#include "io/parquet/chunk.h"

struct ArrowSchema;
namespace arrow {
class Schema;
}
namespace parquet {
class FileMetaData;
}

namespace kote {

/// A Parquet file's parsed footer. Safe for concurrent use.
class ParquetFile {
 public:
  /// A top-level field.
  struct Column {
    std::string name;
    /// Nothing if the engine does not decode it.
    std::optional<Type> type;
    int leaf = -1;
  };

  explicit ParquetFile(ByteSourcePtr bytes);

  const ByteSource& bytes() const { return *bytes_; }
  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<size_t>& row_group_sizes() const { return row_group_sizes_; }

  Chunk chunk(size_t row_group, const Column& column) const;
  /// Nothing unless every row group tells.
  std::optional<int64_t> null_count(const Column& column) const;
  std::optional<std::string> metadata(std::string_view key) const;
  /// The schema that Arrow's reader gives the file.
  void export_schema(ArrowSchema& out) const;

 private:
  void read_footer();
  void read_schema();

  ByteSourcePtr bytes_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<Column> columns_;
  std::vector<size_t> row_group_sizes_;
};

}  // namespace kote
