#include "io/parquet_output/parquet_encoder.h"

#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/writer.h>

#include <limits>

#include "column/error.h"
#include "column/stopping.h"

namespace kote {
namespace {

constexpr int64_t kValuesPerStopCheck = int64_t{1} << 19;

void require(const arrow::Status& status) {
  if (status.IsOutOfMemory()) fail<OutOfMemory>(status.message());
  if (!status.ok()) fail<std::invalid_argument>(status.message());
}

template <class T>
T required(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<parquet::WriterProperties> file_properties(const ParquetOptions& options) {
  parquet::WriterProperties::Builder properties;
  properties.compression(required(arrow::util::Codec::GetCompressionType(options.codec)));
  if (options.level) properties.compression_level(*options.level);
  properties.max_row_group_length(std::numeric_limits<int64_t>::max());
  for (const std::string& name : options.plain_columns) properties.disable_dictionary(name);
  return properties.build();
}

}  // namespace

/// Keeps what is written until it is taken. Small writes, such as page headers, share a part.
class HeldOutput final : public arrow::io::OutputStream {
 public:
  std::vector<std::string> parts;

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    constexpr size_t kPartBytes = size_t{1} << 20;
    if (parts.empty() || parts.back().size() + size > kPartBytes) parts.emplace_back();
    parts.back().append(static_cast<const char*>(data), size);
    position_ += size;
    return {};
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  int64_t position_ = 0;
};

struct ParquetEncoder::State {
  std::shared_ptr<HeldOutput> output = std::make_shared<HeldOutput>();
  /// Null for one thread.
  std::shared_ptr<arrow::internal::ThreadPool> threads;
  std::unique_ptr<parquet::arrow::FileWriter> writer;
};

ParquetEncoder::ParquetEncoder(ArrowSchema& schema, const ParquetOptions& options)
    : state_(std::make_unique<State>()) {
  const std::shared_ptr<arrow::Schema> columns = required(arrow::ImportSchema(&schema));
  parquet::ArrowWriterProperties::Builder conversion;
  conversion.store_schema();
  if (options.threads > 1) {
    state_->threads =
        required(arrow::internal::ThreadPool::Make(static_cast<int>(options.threads)));
    conversion.set_use_threads(true)->set_executor(state_->threads.get());
  }
  state_->writer = required(
      parquet::arrow::FileWriter::Open(*columns, arrow::default_memory_pool(), state_->output,
                                       file_properties(options), conversion.build()));
}

ParquetEncoder::~ParquetEncoder() = default;

void ParquetEncoder::add_row_group(ArrowArrayStream& rows) {
  const auto table = required(required(arrow::ImportRecordBatchReader(&rows))->ToTable());
  parquet::arrow::FileWriter& writer = *state_->writer;
  if (!state_->threads || table->num_rows() == 0) {
    // Column by column, because a whole table must have the very types of the schema.
    require(writer.NewRowGroup());
    for (const auto& column : table->columns()) {
      check_current_run();
      require(writer.WriteColumnChunk(column));
    }
    return;
  }
  // Only a row group that is put together in memory can take its columns in parallel.
  require(writer.NewBufferedRowGroup());
  arrow::TableBatchReader batches(*table);
  batches.set_chunksize(std::max<int64_t>(kValuesPerStopCheck / table->num_columns(), 1024));
  while (const auto batch = required(batches.Next())) {
    check_current_run();
    require(writer.WriteRecordBatch(*batch));
  }
}

void ParquetEncoder::finish() { require(state_->writer->Close()); }

std::vector<std::string> ParquetEncoder::take_bytes() {
  return std::exchange(state_->output->parts, {});
}

}  // namespace kote
