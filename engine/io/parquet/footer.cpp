#include "io/parquet/footer.h"

#include <arrow/c/bridge.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <array>

namespace kote {
namespace {

/// The footer's length, then "PAR1".
constexpr size_t kTrailerSize = 8;
constexpr size_t kMaxRows = size_t{1} << 48;

TimeUnit unit_of(arrow::TimeUnit::type unit) {
  constexpr std::array kUnits{TimeUnit::kSecond, TimeUnit::kMilli, TimeUnit::kMicro,
                              TimeUnit::kNano};
  return kUnits.at(unit);
}

std::optional<Type> engine_type(const arrow::DataType& type, parquet::Type::type physical) {
  using enum arrow::Type::type;
  const auto stored_as = [&](parquet::Type::type expected, Type result) {
    return physical == expected ? std::optional(result) : std::nullopt;
  };
  switch (type.id()) {
    case BOOL: return stored_as(parquet::Type::BOOLEAN, {Kind::kBool});
    case INT8: return stored_as(parquet::Type::INT32, {Kind::kInt8});
    case INT16: return stored_as(parquet::Type::INT32, {Kind::kInt16});
    case INT32: return stored_as(parquet::Type::INT32, {Kind::kInt32});
    case INT64: return stored_as(parquet::Type::INT64, {Kind::kInt64});
    case UINT8: return stored_as(parquet::Type::INT32, {Kind::kUInt8});
    case UINT16: return stored_as(parquet::Type::INT32, {Kind::kUInt16});
    case UINT32: return stored_as(parquet::Type::INT32, {Kind::kUInt32});
    case UINT64: return stored_as(parquet::Type::INT64, {Kind::kUInt64});
    case FLOAT: return stored_as(parquet::Type::FLOAT, {Kind::kFloat32});
    case DOUBLE: return stored_as(parquet::Type::DOUBLE, {Kind::kFloat64});
    case DATE32: return stored_as(parquet::Type::INT32, {Kind::kDate});
    case STRING:
    case LARGE_STRING:
    case STRING_VIEW: return stored_as(parquet::Type::BYTE_ARRAY, {Kind::kString});
    case DURATION: {
      const TimeUnit unit = unit_of(static_cast<const arrow::DurationType&>(type).unit());
      return stored_as(parquet::Type::INT64, {.kind = Kind::kDuration, .unit = unit});
    }
    case TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      const Type result{.kind = Kind::kTimestamp,
                        .unit = unit_of(timestamp.unit()),
                        .zone = intern_zone(timestamp.timezone())};
      const bool is_legacy = physical == parquet::Type::INT96 && result.unit == TimeUnit::kNano;
      return is_legacy ? result : stored_as(parquet::Type::INT64, result);
    }
    case DICTIONARY:
      return engine_type(*static_cast<const arrow::DictionaryType&>(type).value_type(), physical);
    default: return std::nullopt;
  }
}

template <class Read>
auto reading_footer(const ByteSource& bytes, Read read) {
  try {
    return read();
  } catch (const parquet::ParquetException& error) {
    fail<SourceError>(bytes.name(), " is not a readable Parquet file: ", error.what());
  }
}

}  // namespace

ParquetFile::ParquetFile(ByteSourcePtr bytes) : bytes_(std::move(bytes)) {
  reading_footer(*bytes_, [&] {
    read_footer();
    read_schema();
  });
}

void ParquetFile::read_footer() {
  const size_t size = bytes_->size();
  std::array<char, kTrailerSize> trailer{};
  if (size >= kTrailerSize) bytes_->read(size - kTrailerSize, kTrailerSize, trailer.data());
  const size_t length = load<uint32_t>(trailer.data());
  if (std::string_view(&trailer[4], 4) != "PAR1" || length > size - kTrailerSize) {
    throw parquet::ParquetException("it does not end in a footer");
  }
  const Buffer footer = Buffer::allocate(length);
  bytes_->read(size - kTrailerSize - length, length, footer.as());
  metadata_ = parquet::FileMetaData::Make(footer.as(), static_cast<int64_t>(length));
  if (metadata_->is_encryption_algorithm_set()) throw parquet::ParquetException("it is encrypted");

  size_t total = 0;
  for (int index = 0; index < metadata_->num_row_groups(); ++index) {
    const auto num_rows = static_cast<size_t>(metadata_->RowGroup(index)->num_rows());
    if (num_rows > kMaxRows - total) throw parquet::ParquetException("its row count is impossible");
    total += row_group_sizes_.emplace_back(num_rows);
  }
}

void ParquetFile::read_schema() {
  const parquet::SchemaDescriptor& leaves = *metadata_->schema();
  parquet::ArrowReaderProperties properties;
  properties.set_arrow_extensions_enabled(true);
  PARQUET_THROW_NOT_OK(parquet::arrow::FromParquetSchema(
      &leaves, properties, metadata_->key_value_metadata(), &schema_));
  for (int index = 0; index < schema_->num_fields(); ++index) {
    columns_.push_back({.name = schema_->field(index)->name(), .type = {}});
  }
  const parquet::schema::GroupNode& root = *leaves.group_node();
  for (int leaf = 0, index = 0; leaf < leaves.num_columns(); ++leaf) {
    while (root.field(index).get() != leaves.GetColumnRoot(leaf)) ++index;
    if (!root.field(index)->is_primitive() || root.field(index)->is_repeated()) continue;
    columns_[index].type =
        engine_type(*schema_->field(index)->type(), leaves.Column(leaf)->physical_type());
    columns_[index].leaf = leaf;
  }
}

Chunk ParquetFile::chunk(size_t row_group, const Column& column) const {
  return reading_footer(*bytes_, [&] {
    const parquet::ColumnDescriptor* descriptor = metadata_->schema()->Column(column.leaf);
    const auto stored = metadata_->RowGroup(static_cast<int>(row_group))->ColumnChunk(column.leaf);
    if (stored->type() != descriptor->physical_type()) {
      throw parquet::ParquetException("a chunk of column '", column.name, "' has the wrong type");
    }
    int64_t first_page = stored->data_page_offset();
    if (stored->has_dictionary_page() && stored->dictionary_page_offset() > 0) {
      first_page = std::min(first_page, stored->dictionary_page_offset());
    }
    const bool is_type_order =
        descriptor->column_order().get_order() == parquet::ColumnOrder::TYPE_DEFINED_ORDER;
    Chunk chunk{
        .descriptor = descriptor,
        .physical = static_cast<PhysicalType>(descriptor->physical_type()),
        .is_optional = descriptor->max_definition_level() != 0,
        .has_ordered_statistics =
            is_type_order || descriptor->sort_order() == parquet::SortOrder::SIGNED,
        .codec = stored->compression(),
        .first_page = static_cast<size_t>(first_page),
        .num_bytes = static_cast<size_t>(stored->total_compressed_size()),
        .num_rows = row_group_sizes_[row_group],
        .statistics = {},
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
  int64_t total = 0;
  for (size_t row_group = 0; row_group < row_group_sizes_.size(); ++row_group) {
    const Chunk stored = chunk(row_group, column);
    if (!stored.is_optional || stored.num_rows == 0) continue;
    const int64_t count = stored.statistics.null_count.value_or(-1);
    if (static_cast<size_t>(count) > stored.num_rows) return std::nullopt;
    total += count;
  }
  return total;
}

std::optional<std::string> ParquetFile::metadata(std::string_view key) const {
  const auto& entries = metadata_->key_value_metadata();
  const int index = entries ? entries->FindKey(key) : -1;
  return index >= 0 ? std::optional(entries->value(index)) : std::nullopt;
}

void ParquetFile::export_schema(ArrowSchema& out) const {
  reading_footer(*bytes_, [&] { PARQUET_THROW_NOT_OK(arrow::ExportSchema(*schema_, &out)); });
}

}  // namespace kote
