#pragma once

#include <string>
#include <string_view>

#include "column/text_arena.h"
#include "io/stored/row_source.h"
#include "plan/memory_table.h"

namespace kote::stored {

/// Columns that grow in place. A table of its first rows is not disturbed by later ones.
///
/// Encoded rows follow one another, and each is its values in turn:
///
///   | 0 |                        NULL
///   | 1 | bytes |                a fixed-width value
///   | 1 | size:4 | bytes |       a string
class RowBuffer final : public RowSource {
 public:
  explicit RowBuffer(const std::vector<Type>& types);

  size_t size() const override { return size_; }
  size_t bytes() const { return bytes_; }
  TablePtr table(size_t num_rows) const override;
  Columns columns(size_t num_rows) const;

  /// Whether the next row would follow the first `num_rows`. If not, append to a `copy`.
  bool ends_at(size_t num_rows) const { return size_ == num_rows && is_even_; }
  std::shared_ptr<RowBuffer> copy(size_t num_rows) const;

  void append(const Columns& rows);
  void append_encoded(std::string_view encoded);
  void encode(size_t row, std::string& encoded) const;

 private:
  struct Column {
    Type type;
    GrowingArray<char> values;
    GrowingArray<uint8_t> mask;
    bool has_null = false;
    TextArena text;
  };

  /// `value` is null for NULL.
  void add(Column& column, const void* value);

  std::vector<Column> columns_;
  size_t size_ = 0;
  size_t bytes_ = 0;
  /// False once an append has failed halfway.
  bool is_even_ = true;
};

}  // namespace kote::stored
