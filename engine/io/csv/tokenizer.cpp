#include "io/csv/tokenizer.h"

#include <arrow/util/utf8.h>

#include <algorithm>
#include <bit>

#include "column/error.h"
#include "io/csv/size_limits.h"

namespace kote::csv {
namespace {

/// Writes the position of each bit, and up to 11 more that mean nothing. Few branches depend on
/// how many bits there are.
[[gnu::always_inline]] inline void write_positions(uint64_t bits, uint32_t base, uint32_t* out) {
  const auto write_some = [&]<int kCount> {
#pragma GCC unroll 12
    for (int i = 0; i < kCount; ++i) {
      // With a bit that is always set, the count needs no branch for zero.
      uint32_t position = base + __builtin_ctzll(bits | (uint64_t{1} << 63));
      asm("" : "+r"(position));  // Gathering these into a vector is slower than storing each.
      *out++ = position;
      bits &= bits - 1;
    }
  };
  write_some.operator()<12>();
  while (bits != 0) write_some.operator()<8>();
}

bool is_utf8(std::string_view text) {
  static const bool is_ready = (arrow::util::InitializeUTF8(), true);
  return is_ready && arrow::util::ValidateUTF8(text);
}

}  // namespace

Tokenizer::Tokenizer(const Dialect& dialect, const Chunk& chunk)
    : dialect_(dialect),
      text_(chunk.text),
      size_(chunk.size),
      offset_(chunk.range.begin),
      scanner_(dialect) {
  ends_.push_back(UINT32_MAX);  // Wraps around to just before the text.
}

bool Tokenizer::next_block(size_t num_fields, size_t max_records) {
  if (num_ends_ != 0) std::copy(&ends_[num_ends_], &ends_[num_found_ + 1], ends_.data());
  num_found_ -= num_ends_;
  num_lines_ = 0;
  do {
    check_field_count(num_found_, offset_ + block_begin());
    scan(num_found_ + num_fields, max_records);
  } while (num_lines_ == 0 && scanned_ < size_);
  num_ends_ = num_lines_ == 0 ? 0 : num_found_;
  while (num_ends_ != 0 && !is_line_end(ends_[num_ends_])) --num_ends_;
  return num_ends_ != 0;
}

void Tokenizer::scan(size_t num_fields, size_t max_records) {
  const size_t room = 1 + std::min(num_fields, size_) + (2 * kWordBytes);
  if (room > ends_.size()) ends_.extend(room - ends_.size());
  with_best_bytes([&]<class Bytes> {
    StructureScanner scanner = scanner_;
    uint32_t* const found = ends_.data() + 1;
    const char* const text = text_;
    const size_t size = size_;
    size_t count = num_found_;
    size_t lines = 0;
    size_t at = scanned_;
    uint64_t quotes = 0;
    for (; at < size && count < num_fields && lines < max_records; at += kWordBytes) {
      const Marks marks = scanner.next<Bytes>(text + at);
      const uint64_t ours = first_bits(size - at);
      const uint64_t ends = (marks.delimiters | marks.line_ends) & ours;
      write_positions(ends, at, found + count);
      count += std::popcount(ends);
      lines += std::popcount(marks.line_ends & ours);
      quotes |= marks.quotes;
      untidy_until_ = marks.untidy == 0 ? untidy_until_ : at + kWordBytes;
      unusual_until_ = (marks.unusual & ours) == 0 ? unusual_until_ : at + kWordBytes;
    }
    if (quotes != 0) quoted_until_ = at;
    scanner_ = scanner;
    scanned_ = at;
    num_found_ = count;
    num_lines_ += lines;
  });
}

bool Tokenizer::is_blank(uint32_t begin, uint32_t end) const {
  return std::all_of(text_ + begin, text_ + end, [&](char byte) {
    return byte != dialect_.delimiter && (byte == ' ' || byte == '\t' || byte == '\r');
  });
}

size_t Tokenizer::make_rows(size_t width) {
  if (unusual_until_ > block_begin()) check_encoding();
  width_ = width;
  if (is_rectangular()) {
    before_ = ends_.data();
    after_ = before_ + 1;
    return num_rows_ = num_lines_;
  }
  even_out_rows();
  before_ = evened_before_.data();
  after_ = evened_after_.data();
  return num_rows_ = evened_after_.size() / width;
}

void Tokenizer::check_encoding() {
  const std::string_view block(text_ + block_begin(), text_ + ends_[num_ends_]);
  oddities_.has_nul |= block.find('\0') != std::string_view::npos;
  if (is_utf8(block)) return;
  for (size_t i = 0; i < num_ends_; ++i) {
    const std::string_view field(text_ + uint32_t{ends_[i] + 1}, text_ + ends_[i + 1]);
    if (!is_utf8(field)) throw Malformed(offset_of(field), "the text is not valid UTF-8");
  }
}

void Tokenizer::note_line_end(uint32_t at, bool ends_blank_line) {
  if (text_[at] != '\r') return;
  const char next = text_[at + 1];
  oddities_.has_doubtful_return |=
      next == dialect_.delimiter ? ends_blank_line : next == ' ' || next == '\t';
}

bool Tokenizer::is_rectangular() {
  // With one field a row, only a closer look tells a blank line.
  if (width_ == 1 || num_ends_ != num_lines_ * width_) return false;
  for (size_t last = width_; last <= num_ends_; last += width_) {
    if (!is_line_end(ends_[last])) return false;
    note_line_end(ends_[last], false);
  }
  return true;
}

bool Tokenizer::may_cut(uint32_t begin, uint32_t end) const {
  const auto is_nothing = [&](char byte) { return byte == dialect_.delimiter || byte == '\r'; };
  return dialect_.long_rows == LongRows::kCut ||
         (dialect_.long_rows == LongRows::kCutIfEmpty &&
          std::all_of(text_ + begin, text_ + end, is_nothing));
}

void Tokenizer::even_out_rows() {
  evened_before_.clear();
  evened_after_.clear();
  for (size_t first = 0, last = 1; first < num_ends_; first = last++) {
    while (!is_line_end(ends_[last])) ++last;
    const size_t count = last - first;
    const uint32_t begin = ends_[first] + 1;
    const uint32_t end = ends_[last];
    check_field_count(count, offset_ + begin);
    const bool is_skipped = dialect_.skips_blank_lines && is_blank(begin, end);
    note_line_end(end, is_skipped);
    if (is_skipped || (count > width_ && dialect_.long_rows == LongRows::kDrop)) continue;
    if (count < width_ ? !dialect_.pads_short_rows
                       : count > width_ && !may_cut(ends_[first + width_], end)) {
      throw Malformed(offset_ + begin,
                      join_text("expected ", width_, " fields, but found ", count));
    }
    uint32_t* before = evened_before_.extend(width_);
    uint32_t* after = evened_after_.extend(width_);
    for (size_t field = 0; field < width_; ++field) {
      before[field] = field < count ? ends_[first + field] : end - 1;
      after[field] = field < count ? ends_[first + field + 1] : end;
    }
    if (count < width_ && end != before[count - 1] + 1 && text_[end - 1] == '\r')
      --after[count - 1];
  }
}

std::string_view Tokenizer::unquote(char* begin, char* end) const {
  const char quote = dialect_.quote.value_or(0);
  const char escape = dialect_.escape.value_or(quote);
  char* out = begin;
  const char* in = begin + 1;
  for (; in < end; ++in) {
    const bool is_pair = in + 1 < end && (*in == quote || *in == escape) &&
                         (in[1] == quote || (in[1] == escape && *in == escape));
    if (!is_pair && *in == quote) break;
    in += is_pair ? 1 : 0;
    *out++ = *in;
  }
  for (++in; in < end; ++in) *out++ = *in;
  return {begin, out};
}

std::string_view Tokenizer::value(uint32_t begin, uint32_t end) const {
  if (begin != end && text_[end - 1] == '\r') --end;
  while (dialect_.skips_leading_spaces && begin != end && text_[begin] == ' ') ++begin;
  if (begin == end || text_[begin] != dialect_.quote) return {text_ + begin, end - begin};
  const std::string_view within(text_ + begin + 1, std::max(end - begin, 2U) - 2);
  const bool is_tidy = text_[end - 1] == text_[begin] && !dialect_.escape &&
                       within.find(text_[begin]) == std::string_view::npos;
  return is_tidy ? within : unquote(text_ + begin, text_ + end);
}

void Tokenizer::take_column(size_t field, std::string_view* values) const {
  const uint32_t* before = before_ + field;
  const uint32_t* after = after_ + field;
  const size_t width = width_;
  const size_t num_rows = num_rows_;
  const char* text = text_;
  if (dialect_.skips_leading_spaces || untidy_until_ > block_begin()) {
    for (size_t row = 0; row < num_rows; ++row)
      values[row] = value(before[row * width] + 1, after[row * width]);
    return;
  }
  const bool may_be_quoted = quoted_until_ > block_begin();
  const bool is_last = field + 1 == width;
  const char quote = dialect_.quote.value_or(0);
  for (size_t row = 0; row < num_rows; ++row) {
    const uint32_t begin = before[row * width] + 1;
    size_t size = after[row * width] - begin;
    const char* start = text + begin;
    if (is_last) size -= size_t{size != 0} & size_t{start[size - (size != 0 ? 1 : 0)] == '\r'};
    const size_t quoted = may_be_quoted ? size_t{*start == quote} & size_t{size > 1} : 0;
    values[row] = {start + quoted, size - (2 * quoted)};
  }
}

}  // namespace kote::csv
