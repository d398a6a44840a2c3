#pragma once

#include <span>
#include <string>
#include <string_view>

#include "column/string_ref.h"

namespace kote::text {

/// A literal, prepared for searching.
class Needle {
 public:
  explicit Needle(std::string bytes);

  size_t size() const { return bytes_.size(); }
  /// The offset of the first match at or after `from`, which is within `text`, or else npos.
  size_t find(std::string_view text, size_t from = 0) const;
  /// A byte for each string: 1 where it has a match.
  Buffer find_in_each(std::span<const StringRef> strings) const;

 private:
  void mark_inline(std::span<const StringRef> strings, uint8_t* found) const;
  void mark_adjacent(std::span<const StringRef> strings, uint8_t* found) const;

  std::string bytes_;
  /// Candidates are the places where this byte and the last one match. It ends the first
  /// character, because all the letters of a script begin with much the same byte.
  size_t probe_ = 0;
};

}  // namespace kote::text
