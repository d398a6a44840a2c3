// Reading CSV. Text is cut into chunks at record ends (`chunks`), a chunk into fields
// (`tokenizer`), and each column's fields become a compact segment (`column_builder`). `parse`
// does this on every core. Nothing here knows pandas or SQL: a face states its rules as a
// `Dialect` and as `Reading`s.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace kote::csv {

/// What becomes of a row with too many fields.
enum class LongRows : uint8_t { kFail, kCutIfEmpty, kCut, kDrop };

/// How UTF-8 text is cut into fields. A record ends at LF, CRLF or CR. A quote is special only at
/// the start of a field, and what follows the closing one is still part of the field.
struct Dialect {
  char delimiter = ',';
  std::optional<char> quote = '"';
  /// Within quotes, takes away the meaning of a quote or of itself. Doubling a quote always does.
  std::optional<char> escape;
  bool skips_leading_spaces = false;
  /// Lines of nothing but spaces and tabs are no rows.
  bool skips_blank_lines = true;
  /// A short row ends in empty fields. Otherwise it is an error.
  bool pads_short_rows = true;
  LongRows long_rows = LongRows::kFail;
};

struct ByteRange {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

/// The text breaks the dialect's rules, at byte `offset`.
class Malformed : public std::runtime_error {
 public:
  Malformed(size_t at, const std::string& problem) : std::runtime_error(problem), offset(at) {}

  size_t offset;
};

}  // namespace kote::csv
