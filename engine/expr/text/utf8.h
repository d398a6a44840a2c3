// Steps through UTF-8. A character is any byte and the continuation bytes after it, so invalid
// text is safe here too.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "column/buffer.h"

namespace kote::text {

inline constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;

inline bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }

/// How many of a word's bytes are continuation bytes.
inline size_t count_continuations(uint64_t word) {
  // The product sums the bytes into the highest, which needs no instruction beyond the baseline.
  return (((word & ~(word << 1) & kHighBits) >> 7) * 0x0101'0101'0101'0101) >> 56;
}

inline size_t count_characters(std::string_view text) {
  size_t count = text.size();
  size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) count -= count_continuations(load<uint64_t>(&text[at]));
  for (; at < text.size(); ++at) count -= is_continuation(text[at]) ? 1 : 0;
  return count;
}

/// The offset after the first `count` characters, or the end.
inline size_t skip_characters(std::string_view text, size_t count) {
  if (count >= text.size()) return text.size();
  size_t at = 0;
  for (; count >= 8 && at + 8 <= text.size(); at += 8) {
    count -= 8 - count_continuations(load<uint64_t>(&text[at]));
  }
  for (; at < text.size(); ++at) {
    if (!is_continuation(text[at]) && count-- == 0) break;
  }
  return at;
}

/// The offset of the last `count` characters, or 0.
inline size_t skip_characters_back(std::string_view text, size_t count) {
  if (count >= text.size()) return 0;
  size_t at = text.size();
  while (count > 0 && at > 0) count -= is_continuation(text[--at]) ? 0 : 1;
  return at;
}

/// Whether UTF-8 can hold it: Unicode's range, without the surrogates.
inline bool is_code_point(uint32_t point) {
  return point < 0xD800 || (point >= 0xE000 && point <= 0x10FFFF);
}

/// Writes up to four bytes, and returns their end.
inline char* write_utf8(char* out, uint32_t point) {
  const int trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  const uint32_t lead = trailing == 0 ? 0 : 0xFF80 >> trailing;
  *out++ = static_cast<char>(lead | (point >> (6 * trailing)));
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
    *out++ = static_cast<char>(0x80 | ((point >> shift) & 0x3F));
  }
  return out;
}

class CharacterSet {
 public:
  explicit CharacterSet(std::string_view characters) {
    for (const char byte : characters) {
      if (is_ascii(byte)) {
        has_ascii_[static_cast<uint8_t>(byte)] = true;
      } else {
        others_ += byte;
      }
    }
  }

  /// `text` without its leading characters for which membership is `is_member`.
  std::string_view skip_front(std::string_view text, bool is_member = true) const {
    while (!text.empty()) {
      size_t size = 1;
      while (size < text.size() && is_continuation(text[size])) ++size;
      if (has(text.substr(0, size)) != is_member) break;
      text.remove_prefix(size);
    }
    return text;
  }

  std::string_view skip_back(std::string_view text, bool is_member = true) const {
    while (!text.empty()) {
      size_t start = text.size() - 1;
      while (start > 0 && is_continuation(text[start])) --start;
      if (has(text.substr(start)) != is_member) break;
      text = text.substr(0, start);
    }
    return text;
  }

 private:
  static bool is_ascii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }

  bool has(std::string_view character) const {
    // No character's bytes occur within another's, so a plain search is exact.
    return is_ascii(character[0]) ? has_ascii_[static_cast<uint8_t>(character[0])]
                                  : others_.find(character) != std::string::npos;
  }

  std::array<bool, 0x80> has_ascii_{};
  std::string others_;
};

}  // namespace kote::text
