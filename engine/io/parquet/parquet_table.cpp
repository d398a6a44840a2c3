#include "io/parquet/parquet_table.h"

#include <map>
#include <unordered_map>

#include "io/constant_cursor.h"
#include "io/parquet/fetching.h"
#include "io/parquet/indexes.h"
#include "plan/indexed_table.h"

namespace kote {
namespace {

class ParquetTable final : public IndexedTable {
 public:
  ParquetTable(std::vector<std::shared_ptr<const ParquetFile>> files,
               std::vector<ParquetField> columns, std::vector<ConstantField> constants, Owner owner,
               std::vector<SuppliedField> supplied)
      : columns_(std::move(columns)),
        constants_(std::move(constants)),
        supplied_(std::move(supplied)),
        owner_(std::move(owner)) {
    for (const ParquetField& column : columns_) fields_.push_back(column.field);
    for (const ConstantField& constant : constants_) fields_.push_back(constant.field);
    for (const SuppliedField& each : supplied_) fields_.push_back(each.field);
    for (auto& file : files) add_file(std::move(file));
  }

  std::string describe() const override {
    if (files_.size() == 1) return files_.front().footer->bytes().name();
    return join_text(files_.size(), " Parquet files");
  }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return false; }
  bool is_remote() const override { return is_remote_; }

  Bounds bounds(size_t part, size_t field) const override {
    if (supplied(field) != nullptr) return {};
    if (const auto value = constant(part, field)) return Bounds::of_constant(*value);
    const Chunk chunk = chunk_at(part, field);
    return chunk.bounds(chunk.statistics, chunk.num_rows, fields_[field].type);
  }

  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    if (const SuppliedField* source = supplied(field))
      return source->cursor(row_groups_[part].file, row_groups_[part].index, parts_[part].begin);
    if (auto value = constant(part, field))
      return std::make_unique<ConstantCursor>(std::move(*value), parts_[part].end);
    return chunk_cursor(bytes_of(part), chunk_at(part, field), columns_[field], parts_[part].begin,
                        *file_of(part).cache, bytes_read);
  }

  void verify() const override {
    for (const Member& file : files_) file.footer->bytes().verify();
  }

  std::optional<Vector> constant(size_t part, size_t field) const override {
    if (is_stored(part, field) || supplied(field) != nullptr) return std::nullopt;
    if (field < columns_.size()) return Vector::missing(fields_[field].type);
    return constants_[field - columns_.size()].value_by_file[row_groups_[part].file];
  }

  bool may_hold_any(size_t part, size_t field, std::span<const Bound> values,
                    Fields read) const override {
    const ByteRange filter = bloom_filter(part, field, read);
    return filter.size == 0 ||
           bloom_filter_may_hold(bytes_of(part), chunk_at(part, field), filter, values);
  }

  std::vector<ColumnCursor::Zone> zones(size_t part, size_t field) const override {
    if (!is_stored(part, field)) return {};
    return page_zones(bytes_of(part), chunk_at(part, field), fields_[field].type,
                      parts_[part].begin);
  }

  size_t stored_size(size_t part, Fields fields) const override {
    size_t total = 0;
    for (const Chunk& chunk : chunks_at(part, fields))
      total += std::min(chunk.num_bytes, bytes_of(part).size());
    return total;
  }

  Owner expect_indexes(std::span<const size_t> parts, const IndexUse& use) const override {
    std::map<size_t, std::vector<ByteRange>> by_file;
    for (const size_t part : parts) {
      if (!bytes_of(part).is_remote()) continue;
      std::vector<ByteRange>& ranges = by_file[row_groups_[part].file];
      for (const size_t field : use.probed) ranges.push_back(bloom_filter(part, field, use.read));
      for (const Chunk& chunk : chunks_at(part, use.zoned))
        ranges.insert(ranges.end(), {chunk.column_index, chunk.offset_index});
      for (const Chunk& chunk : chunks_at(part, use.read)) {
        if (is_worth_indexing(chunk)) ranges.push_back(chunk.offset_index);
      }
    }
    auto held = std::make_shared<std::vector<Owner>>();
    for (const auto& [file, ranges] : by_file)
      held->push_back(expect_index_bytes(files_[file].footer->bytes(), ranges));
    return held;
  }

  Owner expect_rows(size_t part, Fields fields, std::span<const RowRange> rows) const override {
    if (!bytes_of(part).is_remote()) return nullptr;
    std::vector<RowRange> within;
    for (const RowRange& range : rows)
      within.push_back({range.begin - parts_[part].begin, range.end - parts_[part].begin});
    return expect_pages(bytes_of(part), chunks_at(part, fields), within);
  }

 private:
  struct Member {
    std::shared_ptr<const ParquetFile> footer;
    /// By field; null for one that the file lacks.
    std::vector<const ParquetFile::Column*> columns;
    std::shared_ptr<PageCache> cache;
  };
  struct RowGroup {
    size_t file;
    size_t index;
  };

  void add_file(std::shared_ptr<const ParquetFile> footer) {
    std::unordered_map<std::string_view, const ParquetFile::Column*> by_name;
    for (const ParquetFile::Column& column : footer->columns())
      by_name.try_emplace(column.name, &column);
    Member file{std::move(footer), {}, std::make_shared<PageCache>()};
    for (const auto& [field, may_hold_nulls] : columns_) {
      const ParquetFile::Column* column = by_name[field.name];
      if (column != nullptr ? column->held_as != field.type.with(Missing::kMask) : !may_hold_nulls)
        fail(file.footer->bytes().name(), " has no column '", field.name, "' of type ", field.type);
      file.columns.push_back(column);
    }
    const std::vector<size_t>& sizes = file.footer->row_group_sizes();
    for (size_t index = 0; index < sizes.size(); ++index) {
      if (sizes[index] == 0) continue;
      const size_t first_row = parts_.empty() ? 0 : parts_.back().end;
      parts_.push_back({first_row, first_row + sizes[index]});
      row_groups_.push_back({files_.size(), index});
    }
    is_remote_ |= file.footer->bytes().is_remote();
    files_.push_back(std::move(file));
  }

  const Member& file_of(size_t part) const { return files_[row_groups_[part].file]; }
  const ByteSource& bytes_of(size_t part) const { return file_of(part).footer->bytes(); }
  bool is_stored(size_t part, size_t field) const {
    return field < columns_.size() && file_of(part).columns[field] != nullptr;
  }

  const SuppliedField* supplied(size_t field) const {
    const size_t first = columns_.size() + constants_.size();
    return field < first ? nullptr : &supplied_[field - first];
  }

  Chunk chunk_at(size_t part, size_t field) const {
    return file_of(part).footer->chunk(row_groups_[part].index, *file_of(part).columns[field]);
  }

  /// Of those fields that are stored.
  std::vector<Chunk> chunks_at(size_t part, Fields fields) const {
    std::vector<Chunk> chunks;
    for (const size_t field : fields) {
      if (is_stored(part, field)) chunks.push_back(chunk_at(part, field));
    }
    return chunks;
  }

  ByteRange bloom_filter(size_t part, size_t field, Fields read) const {
    if (!is_stored(part, field)) return {};
    const Chunk chunk = chunk_at(part, field);
    if (chunk.bloom_filter.offset == 0) return {};
    // A local scan reads the other columns only for rows that match.
    const size_t saving = bytes_of(part).is_remote() ? stored_size(part, read) : chunk.num_bytes;
    return usable_bloom_filter(bytes_of(part), chunk, fields_[field].type, saving / 2);
  }

  std::vector<ParquetField> columns_;
  std::vector<ConstantField> constants_;
  std::vector<SuppliedField> supplied_;
  std::vector<Field> fields_;
  std::vector<Member> files_;
  std::vector<RowRange> parts_;
  std::vector<RowGroup> row_groups_;
  bool is_remote_ = false;
  Owner owner_;
};

}  // namespace

TablePtr parquet_table(std::vector<std::shared_ptr<const ParquetFile>> files,
                       std::vector<ParquetField> columns, std::vector<ConstantField> constants,
                       Owner owner, std::vector<SuppliedField> supplied) {
  return std::make_shared<ParquetTable>(std::move(files), std::move(columns), std::move(constants),
                                        std::move(owner), std::move(supplied));
}

}  // namespace kote
