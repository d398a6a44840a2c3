// Classes of ASCII bytes. Unlike those of <cctype>, they do not depend on the locale.
#pragma once

#include <algorithm>
#include <string_view>

namespace kote {

constexpr bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr char ascii_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
}
constexpr bool is_letter(char byte) { return ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z'; }

/// 16 if it is none.
constexpr int hex_digit(char byte) {
  if (is_digit(byte)) return byte - '0';
  return is_letter(byte) ? std::min(ascii_lower(byte) - 'a' + 10, 16) : 16;
}

inline bool equals_in_any_case(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, ascii_lower, ascii_lower);
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace kote
