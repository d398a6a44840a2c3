#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/byte_source.h"
#include "io/parquet/chunk.h"

struct ArrowSchema;

namespace kote {

/// A Parquet file's parsed footer. Safe for concurrent use.
class ParquetFile {
 public:
  /// A top-level field.
  struct Column {
    std::string name;
    /// Nothing unless the engine has a type that means the same.
    std::optional<Type> type = {};
    /// What the engine decodes it as: `type`, or else one that holds its values as SQL does.
    std::optional<Type> held_as = {};
    /// Two things that Arrow's type does not tell.
    bool is_interval = false;
    bool is_legacy_timestamp = false;
    int leaf = -1;
  };

  explicit ParquetFile(ByteSourcePtr bytes);

  const ByteSource& bytes() const { return *bytes_; }
  const std::vector<Column>& columns() const;
  const std::vector<size_t>& row_group_sizes() const;

  Chunk chunk(size_t row_group, const Column& column) const;
  /// Nothing unless every row group tells.
  std::optional<int64_t> null_count(const Column& column) const;
  std::optional<std::string> metadata(std::string_view key) const;
  /// The schema that Arrow's reader gives the file.
  void export_schema(ArrowSchema& out) const;

 private:
  struct Footer;

  int64_t count_nulls(const Column& column) const;

  ByteSourcePtr bytes_;
  std::shared_ptr<const Footer> footer_;
};

}  // namespace kote
