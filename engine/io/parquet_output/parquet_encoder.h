#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct ArrowArrayStream;
struct ArrowSchema;

namespace kote {

struct ParquetOptions {
  /// One of Arrow's names, such as "snappy" or "uncompressed".
  std::string codec;
  std::optional<int> level;
  /// Columns that are not worth a dictionary.
  std::vector<std::string> plain_columns;
  /// How many columns may be encoded at once.
  size_t threads = 1;
};

/// Arrow's Parquet writer, giving a file's bytes to the caller instead of holding the file open.
/// Throws std::invalid_argument for what Arrow refuses. One thread at a time may use it.
class ParquetEncoder {
 public:
  /// Takes over `schema`, whose metadata goes into the footer.
  ParquetEncoder(ArrowSchema& schema, const ParquetOptions& options);
  ParquetEncoder(const ParquetEncoder&) = delete;
  ParquetEncoder& operator=(const ParquetEncoder&) = delete;
  ~ParquetEncoder();

  /// Takes over `rows`, and makes one row group of them.
  void add_row_group(ArrowArrayStream& rows);
  void finish();
  /// The parts of the file that are complete and not yet taken, in order.
  std::vector<std::string> take_bytes();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kote
