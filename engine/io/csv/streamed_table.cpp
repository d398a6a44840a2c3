#include "io/csv/streamed_table.h"

#include <map>

#include "io/csv/column_builder.h"
#include "plan/memory_table.h"

namespace kote::csv {
namespace {

/// A chunk cut into fields, which the cursors on it share.
class OpenChunk {
 public:
  OpenChunk(const ParsedFile& file, size_t part)
      : file_(file), part_(file.parts[part]), buffer_(*file.request.source) {}

  ArrayPtr column(size_t index, Type type, size_t& bytes_read) {
    const std::scoped_lock lock(mutex_);
    ArrayPtr& array = arrays_[index];
    if (array) return array;
    if (!tokenizer_) {
      tokenize();
      bytes_read += part_.bytes.size();
    }
    const ColumnRequest& asked = file_.request.columns[index];
    const std::optional<size_t> reading = file_.columns[index].reading;
    if (!reading) fail("no reading fits CSV column ", index);
    std::vector<std::string_view> fields(part_.rows.size());
    tokenizer_->take_column(asked.field, fields.data());
    ColumnBuilder builder(asked);
    builder.start(*reading, Keeping::kValues);
    if (builder.append(fields) != nullptr) fail_as_changed();
    Findings findings;
    auto stored = std::make_shared<StoredColumn>();
    stored->segments.push_back(builder.finish(findings));
    return array = segmented_array(std::move(stored), type);
  }

 private:
  void tokenize() {
    const Request& request = file_.request;
    Tokenizer tokenizer(request.dialect, buffer_.chunk(part_.bytes));
    try {
      if (!tokenizer.next_block(kWholeChunk) ||
          tokenizer.make_rows(request.width) != part_.rows.size()) {
        fail_as_changed();
      }
    } catch (const Malformed&) {
      fail_as_changed();
    }
    tokenizer_ = std::move(tokenizer);
  }

  [[noreturn]] void fail_as_changed() const {
    fail<SourceError>(file_.request.source->name(), " has changed since it was first read");
  }

  static constexpr size_t kWholeChunk = UINT32_MAX;

  const ParsedFile& file_;
  const ParsedFile::Part& part_;
  std::mutex mutex_;
  ChunkBuffer buffer_;
  std::optional<Tokenizer> tokenizer_;
  std::map<size_t, ArrayPtr> arrays_;
};

class ChunkCursor final : public ColumnCursor {
 public:
  ChunkCursor(std::shared_ptr<OpenChunk> chunk, size_t column, Type type, size_t first_row,
              size_t& bytes_read)
      : chunk_(std::move(chunk)),
        column_(column),
        type_(type),
        first_row_(first_row),
        bytes_read_(bytes_read) {}

  Vector read(RowRange rows, const Selection* chosen) override {
    if (!values_) values_ = array_cursor(chunk_->column(column_, type_, bytes_read_));
    return values_->read({rows.begin - first_row_, rows.end - first_row_}, chosen);
  }

 private:
  std::shared_ptr<OpenChunk> chunk_;
  size_t column_;
  Type type_;
  size_t first_row_;
  size_t& bytes_read_;
  std::unique_ptr<ColumnCursor> values_;
};

class StreamedTable final : public Table {
 public:
  StreamedTable(std::shared_ptr<const ParsedFile> file, std::vector<Field> fields, Owner owner)
      : file_(std::move(file)),
        fields_(std::move(fields)),
        owner_(std::move(owner)),
        open_(file_->parts.size()) {
    for (const ParsedFile::Part& part : file_->parts) parts_.push_back(part.rows);
  }

  std::string describe() const override { return file_->request.source->name(); }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return false; }
  void verify() const override { file_->request.source->verify(); }

  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<OpenChunk> chunk = open_[part].lock();
    if (!chunk) open_[part] = chunk = std::make_shared<OpenChunk>(*file_, part);
    return std::make_unique<ChunkCursor>(std::move(chunk), field, fields_[field].type,
                                         parts_[part].begin, bytes_read);
  }

 private:
  std::shared_ptr<const ParsedFile> file_;
  std::vector<Field> fields_;
  std::vector<RowRange> parts_;
  Owner owner_;
  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<OpenChunk>> open_;
};

}  // namespace

TablePtr streamed_table(std::shared_ptr<const ParsedFile> file, std::vector<Field> fields,
                        Owner owner) {
  return std::make_shared<StreamedTable>(std::move(file), std::move(fields), std::move(owner));
}

}  // namespace kote::csv
