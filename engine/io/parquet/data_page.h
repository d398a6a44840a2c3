#pragma once

#include "column/vector.h"
#include "io/parquet/page_reader.h"
#include "io/parquet/rle_decoder.h"

namespace kote {

/// Decodes one loaded data page, front to back. Rows are counted from its start. Outputs must be
/// followed by Buffer's padding.
class DataPage {
 public:
  DataPage(const PageHeader& header, PageBody body, const Chunk& chunk, const Type& type);

  bool is_dictionary_encoded() const { return !values_; }
  bool has_nulls() const { return static_cast<bool>(is_present_); }
  /// Keeps long strings alive.
  const Owner& text() const { return body_.bytes.owner(); }

  void skip_to(size_t row);
  /// For a dictionary of `num_entries`, which is also the code given to a null.
  void read_codes(uint32_t* out, size_t count, uint32_t num_entries);
  /// Writes `mask` only if the page has nulls and the type has no sentinel.
  void read_values(void* out, uint8_t* mask, size_t count);

 private:
  void read_levels(const PageHeader& header, const Chunk& chunk);
  void open_values(const PageHeader& header, const Chunk& chunk, size_t count);
  /// Splits off the start of what is left of the body.
  std::span<const uint8_t> take_bytes(size_t size);
  std::span<const uint8_t> take_sized_bytes();

  Type type_;
  /// The part after the levels.
  PageBody body_;
  /// A flag a row; empty if no row is null.
  Buffer is_present_;
  size_t row_ = 0;

  /// Of the rows that are not null: either codes or values.
  RleDecoder codes_;
  Buffer values_;
  size_t num_values_read_ = 0;
};

}  // namespace kote
