// The small steps of reading a value from text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "expr/text/ascii.h"

namespace kote::sql {

/// Takes parts off the front of some text.
struct Scanner {
  std::string_view rest;

  bool is_done() const { return rest.empty(); }
  char peek(size_t ahead = 0) const { return ahead < rest.size() ? rest[ahead] : '\0'; }

  bool skip(char byte) {
    if (is_done() || rest.front() != byte) return false;
    rest.remove_prefix(1);
    return true;
  }
  bool skip_word(std::string_view word) {
    if (!equals_in_any_case(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }
  std::string_view take_while(bool (*holds)(char), size_t most = SIZE_MAX) {
    size_t size = 0;
    while (size < std::min(most, rest.size()) && holds(rest[size])) ++size;
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }
  /// Of one digit or more, and at most 18.
  std::optional<int64_t> number(size_t most_digits) {
    if (!is_digit(peek())) return std::nullopt;
    int64_t value = 0;
    for (; most_digits > 0 && is_digit(peek()); --most_digits, rest.remove_prefix(1)) {
      value = (value * 10) + (rest[0] - '0');
    }
    return value;
  }
  /// The digits after a point, if there is one, in billionths.
  int64_t fraction() {
    if (!skip('.')) return 0;
    const std::string_view digits = take_while(is_digit);
    int64_t value = 0;
    for (size_t i = 0; i < 9; ++i) value = (value * 10) + (i < digits.size() ? digits[i] - '0' : 0);
    return value;
  }
};

}  // namespace kote::sql
