#pragma once

#include "exec/row_stream.h"
#include "io/csv_output/line_formatter.h"

namespace kote {

/// Formats a stream's rows in parallel, a few megabytes for each thread at a time.
class CsvWriter {
 public:
  /// Called with whole lines, in order, by one thread at a time, while others go on formatting.
  using Sink = std::function<void(std::string_view)>;

  CsvWriter(RowStream& rows, CsvFormat format, Run& run);

  /// Writes the next rows, and returns how many. None means that the stream has ended.
  size_t write_some(const Sink& sink);

 private:
  std::vector<RowBlock> cut_into_blocks(std::span<const Columns> batches) const;
  /// A grain for each run and column, which the blocks then point into.
  std::vector<Grain> find_grains(std::span<RowBlock> blocks);
  void write_blocks(std::span<const RowBlock> blocks, const Sink& sink);

  RowStream& rows_;
  CsvFormat format_;
  Run& run_;
  /// The columns whose spelling depends on their run.
  std::vector<size_t> spelt_by_run_;
  /// How many rows make a block, one call of the sink, and one call of `write_some`, at most.
  size_t block_rows_;
  size_t task_rows_;
  size_t round_rows_;
  std::deque<LineFormatter> formatters_;
  /// The rows taken from the stream. If their text is long, writing them takes several calls.
  std::vector<Columns> batches_;
  std::vector<RowBlock> blocks_;
  std::vector<Grain> grains_;
  size_t num_blocks_written_ = 0;
};

/// Writes all of `bytes` to an open file. Throws std::system_error.
void write_fully(int descriptor, std::string_view bytes, Run& run);

}  // namespace kote
