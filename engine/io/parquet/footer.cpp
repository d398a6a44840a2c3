#include "io/parquet/footer.h"

#include <arrow/c/bridge.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/index_location.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <array>
#include <atomic>
#include <list>
#include <mutex>

#include "io/parquet/column_types.h"
#include "io/parquet/row_claims.h"
#include "io/parquet/thrift_limits.h"
#include "io/size_error.h"

namespace kote {
namespace {

/// The footer's length, then "PAR1".
constexpr size_t kTrailerSize = 8;
constexpr size_t kMaxRows = size_t{1} << 48;
constexpr size_t kMaxFooterBytes = size_t{1} << 30;
/// A longer footer is read only if it starts as footers do.
constexpr size_t kTrustedFooterBytes = size_t{16} << 20;

/// What a footer claims, in words that follow the file's name.
class AbsurdFooter : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Parsed footers are kept for files that are opened again, up to this many of their stored bytes.
constexpr size_t kMaxBytesRemembered = size_t{4} << 20;
constexpr size_t kMaxFootersRemembered = 256;
constexpr int64_t kUnknownCount = -1;
constexpr int64_t kNotCounted = -2;

template <class Read>
auto reading_footer(const ByteSource& bytes, Read read) {
  try {
    return read();
  } catch (const parquet::ParquetException& error) {
    fail<SourceError>(bytes.name(), " is not a readable Parquet file: ", error.what());
  } catch (const AbsurdFooter& claim) {
    fail<SizeError>(bytes.name(), " claims ", claim.what());
  }
}

/// With the format's version, a small number, and then the list that is the schema.
bool starts_as_footer(const ByteSource& bytes, size_t offset) {
  std::array<char, 3> start{};
  bytes.read(offset, start.size(), start.data());
  return start[0] == 0x15 && start[2] == 0x19;
}

std::shared_ptr<parquet::FileMetaData> parse_metadata(const std::string& stored) try {
  return parquet::FileMetaData::Make(stored.data(), std::ssize(stored),
                                     thrift_limits(stored.size()));
} catch (const parquet::ParquetException& error) {
  if (std::string_view(error.what()).find("Exceeded size limit") == std::string_view::npos) throw;
  fail<AbsurdFooter>(
      "over a million columns or row groups, or a list or a text longer than its footer");
}

std::string stored_footer(const ByteSource& bytes) {
  const size_t size = bytes.size();
  std::array<char, kTrailerSize> trailer{};
  if (size >= kTrailerSize) bytes.read(size - kTrailerSize, kTrailerSize, trailer.data());
  const size_t length = load<uint32_t>(trailer.data());
  if (std::string_view(&trailer[4], 4) != "PAR1" || length > size - kTrailerSize) {
    throw parquet::ParquetException("it does not end in a footer");
  }
  const size_t start = size - kTrailerSize - length;
  if (length > kMaxFooterBytes) fail<AbsurdFooter>("a footer of ", length, " bytes, over 1 GiB");
  if (length > kTrustedFooterBytes && !starts_as_footer(bytes, start))
    fail<AbsurdFooter>("a footer of ", length, " bytes, but none starts there");
  std::string footer(length, '\0');
  bytes.read(start, length, footer.data());
  return footer;
}

ByteRange range_of(const std::optional<parquet::IndexLocation>& index) {
  if (!index) return {};
  return {static_cast<size_t>(index->offset), static_cast<size_t>(index->length)};
}

}  // namespace

struct ParquetFile::Footer {
  explicit Footer(std::string bytes) : stored(std::move(bytes)) {
    read_row_groups();
    read_schema();
  }

  /// The same object for the same bytes, as long as it is remembered.
  static std::shared_ptr<const Footer> parse(std::string bytes);
  void read_row_groups();
  void read_schema();

  std::string stored;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;
  std::vector<Column> columns;
  std::vector<size_t> row_group_sizes;
  /// By leaf: the count, kUnknownCount, or kNotCounted.
  mutable std::vector<std::atomic<int64_t>> null_counts;
};

std::shared_ptr<const ParquetFile::Footer> ParquetFile::Footer::parse(std::string bytes) {
  // The latest first. A thread that finds it busy does without, so a fork cannot leave it stuck.
  static auto& known = *new std::list<std::shared_ptr<const Footer>>;
  static std::mutex mutex;
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || bytes.size() > kMaxBytesRemembered)
    return std::make_shared<const Footer>(std::move(bytes));
  const auto found =
      std::ranges::find_if(known, [&](const auto& footer) { return footer->stored == bytes; });
  if (found != known.end()) {
    known.splice(known.begin(), known, found);
    return known.front();
  }
  known.push_front(std::make_shared<const Footer>(std::move(bytes)));
  size_t total = 0;
  known.remove_if(
      [&](const auto& footer) { return (total += footer->stored.size()) > kMaxBytesRemembered; });
  known.resize(std::min(known.size(), kMaxFootersRemembered));
  return known.front();
}

void ParquetFile::Footer::read_row_groups() {
  metadata = parse_metadata(stored);
  if (metadata->is_encryption_algorithm_set()) throw parquet::ParquetException("it is encrypted");
  size_t total = 0;
  for (int index = 0; index < metadata->num_row_groups(); ++index) {
    const auto num_rows = static_cast<size_t>(metadata->RowGroup(index)->num_rows());
    if (num_rows > kMaxRows - total) fail<AbsurdFooter>("an impossible number of rows");
    total += row_group_sizes.emplace_back(num_rows);
  }
}

void ParquetFile::Footer::read_schema() {
  const parquet::SchemaDescriptor& leaves = *metadata->schema();
  parquet::ArrowReaderProperties properties;
  properties.set_arrow_extensions_enabled(true);
  PARQUET_THROW_NOT_OK(parquet::arrow::FromParquetSchema(&leaves, properties,
                                                         metadata->key_value_metadata(), &schema));
  for (int index = 0; index < schema->num_fields(); ++index) {
    columns.push_back({.name = schema->field(index)->name()});
  }
  const parquet::schema::GroupNode& root = *leaves.group_node();
  for (int leaf = 0, index = 0; leaf < leaves.num_columns(); ++leaf) {
    while (root.field(index).get() != leaves.GetColumnRoot(leaf)) ++index;
    if (!root.field(index)->is_primitive() || root.field(index)->is_repeated()) continue;
    const parquet::ColumnDescriptor& descriptor = *leaves.Column(leaf);
    Column& column = columns[index];
    column.type = engine_type(*schema->field(index)->type(), descriptor);
    column.held_as = column.type ? column.type : holding_type(descriptor);
    column.is_interval = meaning_of(descriptor) == Meaning::kInterval;
    column.is_legacy_timestamp = descriptor.physical_type() == parquet::Type::INT96;
    column.leaf = leaf;
  }
  null_counts = std::vector<std::atomic<int64_t>>(leaves.num_columns());
  for (std::atomic<int64_t>& count : null_counts) count = kNotCounted;
}

ParquetFile::ParquetFile(ByteSourcePtr bytes)
    : bytes_(std::move(bytes)),
      footer_(reading_footer(*bytes_, [&] { return Footer::parse(stored_footer(*bytes_)); })) {
  check_row_claims(*this);
}

const std::vector<ParquetFile::Column>& ParquetFile::columns() const { return footer_->columns; }
const std::vector<size_t>& ParquetFile::row_group_sizes() const { return footer_->row_group_sizes; }

Chunk ParquetFile::chunk(size_t row_group, const Column& column) const {
  return reading_footer(*bytes_, [&] {
    const parquet::ColumnDescriptor* descriptor = footer_->metadata->schema()->Column(column.leaf);
    const auto stored =
        footer_->metadata->RowGroup(static_cast<int>(row_group))->ColumnChunk(column.leaf);
    if (stored->type() != descriptor->physical_type()) {
      throw parquet::ParquetException("a chunk of column '", column.name, "' has the wrong type");
    }
    int64_t first_page = stored->data_page_offset();
    if (stored->has_dictionary_page() && stored->dictionary_page_offset() > 0) {
      first_page = std::min(first_page, stored->dictionary_page_offset());
    }
    const bool is_type_order =
        descriptor->column_order().get_order() == parquet::ColumnOrder::TYPE_DEFINED_ORDER;
    const bool is_bytes = descriptor->physical_type() >= parquet::Type::BYTE_ARRAY;
    Chunk chunk{
        .descriptor = descriptor,
        .physical = static_cast<PhysicalType>(descriptor->physical_type()),
        .meaning = meaning_of(*descriptor),
        .fixed_length = static_cast<size_t>(std::max(descriptor->type_length(), 1)),
        .is_optional = descriptor->max_definition_level() != 0,
        .has_ordered_statistics =
            is_type_order || (!is_bytes && descriptor->sort_order() == parquet::SortOrder::SIGNED),
        .codec = stored->compression(),
        .first_page = static_cast<size_t>(first_page),
        .first_data_page = static_cast<size_t>(stored->data_page_offset()),
        .num_bytes = static_cast<size_t>(stored->total_compressed_size()),
        .num_rows = row_group_sizes()[row_group],
        .statistics = {},
        .column_index = range_of(stored->GetColumnIndexLocation()),
        .offset_index = range_of(stored->GetOffsetIndexLocation()),
        .bloom_filter = {static_cast<size_t>(stored->bloom_filter_offset().value_or(0)),
                         static_cast<size_t>(stored->bloom_filter_length().value_or(0))},
    };
    // Arrow withholds the statistics of writers that are known to have got them wrong.
    if (const auto statistics = stored->encoded_statistics()) {
      if (statistics->has_min) chunk.statistics.min = statistics->min();
      if (statistics->has_max) chunk.statistics.max = statistics->max();
      if (statistics->has_null_count) chunk.statistics.null_count = statistics->null_count;
    }
    return chunk;
  });
}

std::optional<int64_t> ParquetFile::null_count(const Column& column) const {
  if (!column.type) return std::nullopt;
  std::atomic<int64_t>& total = footer_->null_counts[column.leaf];
  if (total == kNotCounted) total = count_nulls(column);
  return total == kUnknownCount ? std::nullopt : std::optional<int64_t>(total);
}

int64_t ParquetFile::count_nulls(const Column& column) const {
  int64_t total = 0;
  for (size_t row_group = 0; row_group < row_group_sizes().size(); ++row_group) {
    const Chunk stored = chunk(row_group, column);
    if (!stored.is_optional || stored.num_rows == 0) continue;
    const int64_t count = stored.statistics.null_count.value_or(kUnknownCount);
    if (static_cast<size_t>(count) > stored.num_rows) return kUnknownCount;
    total += count;
  }
  return total;
}

std::optional<std::string> ParquetFile::metadata(std::string_view key) const {
  const auto& entries = footer_->metadata->key_value_metadata();
  const int index = entries ? entries->FindKey(key) : -1;
  return index >= 0 ? std::optional(entries->value(index)) : std::nullopt;
}

void ParquetFile::export_schema(ArrowSchema& out) const {
  reading_footer(*bytes_,
                 [&] { PARQUET_THROW_NOT_OK(arrow::ExportSchema(*footer_->schema, &out)); });
}

}  // namespace kote
