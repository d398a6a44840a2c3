#pragma once

#include <array>

#include "column/growing_array.h"
#include "io/csv_output/time_text.h"

namespace kote {

/// The texts of some values, end to end, with a Buffer's padding after them.
struct Cells {
  GrowingArray<char> text;
  /// Where each starts, and then where the last one ends.
  GrowingArray<size_t> offsets;
  size_t longest = 0;
};

/// Turns one field's values into text, quotes included. Each thread has its own.
class CellFormatter {
 public:
  CellFormatter(const CsvFormat& format, const CsvField& field);

  static bool can_format(const Type& type);

  /// `values` are flat, and so is `utc`, which a field with an offset needs.
  void format(const Vector& values, const Vector* utc, Grain grain, Cells& cells);

 private:
  enum Need : uint8_t { kQuotes = 1, kEscape = 2, kRefusal = 4 };

  void format_bare(const Vector& values, const Vector* utc, Grain grain, const uint8_t* missing,
                   Cells& cells) const;
  void format_strings(const Vector& values, const uint8_t* missing, Cells& cells) const;
  template <class T, class Write>
  void format_each(const Vector& values, const uint8_t* missing, size_t max_bytes, Cells& cells,
                   Write write) const;

  /// False is certain, and is much quicker to find than quoting is.
  bool may_need_quoting(const Cells& cells) const;
  void quote(const Cells& bare, const uint8_t* missing, Cells& quoted) const;

  const CsvFormat& format_;
  const CsvField& field_;
  /// For each byte, its `Need`s, and the byte that escapes it.
  std::array<uint8_t, 256> needs_{};
  std::array<char, 256> escapes_{};
  /// The bytes that have a need.
  std::string special_;
  Cells spare_;
};

}  // namespace kote
