#pragma once

#include <span>
#include <string_view>

#include "column/growing_array.h"
#include "io/csv/chunks.h"

namespace kote::csv {

/// What is legal, but read differently by different programs.
struct Oddities {
  bool has_nul = false;
  /// A lone CR is followed by a space or a tab, or ends a blank line before a delimiter.
  bool has_doubtful_return = false;
};

/// Goes through a chunk a block of records at a time, so that a block's text stays in cache while
/// each column is taken from it.
class Tokenizer {
 public:
  Tokenizer(const Dialect& dialect, const Chunk& chunk);

  /// Moves on to the next records, which have about `num_fields` fields, unless they are about
  /// `max_records` sooner. False if there are none.
  bool next_block(size_t num_fields, size_t max_records = SIZE_MAX);
  /// Where the block ends in the source.
  size_t block_end() const { return offset_ + ends_[num_ends_] + 1; }
  /// Where each field of the block ends in the chunk.
  std::span<const uint32_t> field_ends() const { return {ends_.data() + 1, num_ends_}; }
  bool is_line_end(uint32_t at) const { return text_[at] != dialect_.delimiter; }
  bool is_blank(uint32_t begin, uint32_t end) const;
  /// The value of the field between these positions. Unquotes it in place, so ask only once.
  std::string_view value(uint32_t begin, uint32_t end) const;

  /// Checks the block's encoding, lays it out as rows of `width` fields, and counts them.
  size_t make_rows(size_t width);
  /// The value of one field in each row. Ask only once.
  void take_column(size_t field, std::string_view* values) const;

  size_t offset_of(std::string_view field) const { return offset_ + (field.data() - text_); }
  const Oddities& oddities() const { return oddities_; }

 private:
  uint32_t block_begin() const { return ends_[0] + 1; }
  void scan(size_t num_fields, size_t max_records);
  void check_encoding();
  bool is_rectangular();
  bool may_cut(uint32_t begin, uint32_t end) const;
  void even_out_rows();
  void note_line_end(uint32_t at, bool ends_blank_line);
  std::string_view unquote(char* begin, char* end) const;

  Dialect dialect_;
  char* text_;
  size_t size_;
  size_t offset_;
  Oddities oddities_;

  StructureScanner scanner_;
  size_t scanned_ = 0;
  // From these positions on, nothing of the kind has been seen.
  size_t quoted_until_ = 0;
  size_t untidy_until_ = 0;
  size_t unusual_until_ = 0;

  /// The end of the record before the block, the block's `num_ends_`, then some of the next record.
  GrowingArray<uint32_t> ends_;
  size_t num_found_ = 0;
  size_t num_ends_ = 0;
  size_t num_lines_ = 0;

  size_t width_ = 0;
  size_t num_rows_ = 0;
  /// For each field of each row, the position before it and the position after it.
  const uint32_t* before_ = nullptr;
  const uint32_t* after_ = nullptr;
  GrowingArray<uint32_t> evened_before_;
  GrowingArray<uint32_t> evened_after_;
};

}  // namespace kote::csv
