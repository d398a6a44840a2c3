#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "expr/text/utf8.h"

namespace kote::sql {

using Text = std::string_view;

/// Takes the bytes of one code point off the front of `text`, which is not empty.
inline Text take_character(Text& text) {
  size_t size = 1;
  while (size < text.size() && text::is_continuation(text[size])) ++size;
  const Text character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

inline int32_t code_point(Text character) {
  const auto lead = static_cast<uint8_t>(character[0]);
  uint32_t code =
      character.size() == 1 ? lead : lead & (0x7F >> std::min<size_t>(character.size(), 7));
  for (const char byte : character.substr(1)) code = (code << 6) | (byte & 0x3F);
  return static_cast<int32_t>(code);
}

inline int64_t length_of(Text text) { return static_cast<int64_t>(text::count_characters(text)); }

/// The characters from `start` up to `stop`, counted from 0.
inline Text characters_between(Text text, int64_t start, int64_t stop) {
  start = std::max<int64_t>(start, 0);
  if (stop <= start) return {};
  text.remove_prefix(text::skip_characters(text, start));
  return text.substr(0, text::skip_characters(text, stop - start));
}

}  // namespace kote::sql
