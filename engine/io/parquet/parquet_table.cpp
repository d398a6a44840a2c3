#include "io/parquet/parquet_table.h"

#include <unordered_map>

namespace kote {
namespace {

class ParquetTable final : public Table {
 public:
  ParquetTable(std::vector<std::shared_ptr<const ParquetFile>> files,
               std::vector<ParquetField> columns, Owner owner)
      : columns_(std::move(columns)), owner_(std::move(owner)) {
    for (const ParquetField& column : columns_) fields_.push_back(column.field);
    for (auto& file : files) add_file(std::move(file));
  }

  std::string describe() const override {
    if (files_.size() == 1) return files_.front().footer->bytes().name();
    return join_text(files_.size(), " Parquet files");
  }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return false; }

  Bounds bounds(size_t part, size_t field) const override {
    const Chunk chunk = chunk_at(part, field);
    return chunk.bounds(chunk.statistics, chunk.num_rows, fields_[field].type);
  }

  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    const Member& file = files_[row_groups_[part].file];
    return chunk_cursor(file.footer->bytes(), chunk_at(part, field), columns_[field],
                        parts_[part].begin, *file.cache, bytes_read);
  }

  void verify() const override {
    for (const Member& file : files_) file.footer->bytes().verify();
  }

 private:
  struct Member {
    std::shared_ptr<const ParquetFile> footer;
    /// By field.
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
    for (const Field& field : fields_) {
      const ParquetFile::Column* column = by_name[field.name];
      if (column == nullptr || column->held_as != field.type.with(Missing::kMask)) {
        fail(file.footer->bytes().name(), " has no column '", field.name, "' of type ", field.type);
      }
      file.columns.push_back(column);
    }
    const std::vector<size_t>& sizes = file.footer->row_group_sizes();
    for (size_t index = 0; index < sizes.size(); ++index) {
      if (sizes[index] == 0) continue;
      const size_t first_row = parts_.empty() ? 0 : parts_.back().end;
      parts_.push_back({first_row, first_row + sizes[index]});
      row_groups_.push_back({files_.size(), index});
    }
    files_.push_back(std::move(file));
  }

  Chunk chunk_at(size_t part, size_t field) const {
    const Member& file = files_[row_groups_[part].file];
    return file.footer->chunk(row_groups_[part].index, *file.columns[field]);
  }

  std::vector<ParquetField> columns_;
  std::vector<Field> fields_;
  std::vector<Member> files_;
  std::vector<RowRange> parts_;
  std::vector<RowGroup> row_groups_;
  Owner owner_;
};

}  // namespace

TablePtr parquet_table(std::vector<std::shared_ptr<const ParquetFile>> files,
                       std::vector<ParquetField> columns, Owner owner) {
  return std::make_shared<ParquetTable>(std::move(files), std::move(columns), std::move(owner));
}

}  // namespace kote
