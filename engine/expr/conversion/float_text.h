#pragma once

#include <limits>

#include "expr/conversion/digits.h"

namespace kote {

struct FloatSpelling {
  /// printf's f, e or g, or else 0 for the shortest text that reads back as the same value.
  char conversion = 0;
  int precision = 0;
  char point = '.';
  /// Outside this range, the shortest text has an exponent.
  double positional_from = 1e-4;
  double positional_below = 1e16;
};

/// Room that `write_float` needs.
constexpr size_t max_float_bytes(const FloatSpelling& spelling) {
  const size_t whole = spelling.conversion == 'f' ? std::numeric_limits<double>::max_exponent10 : 0;
  return whole + spelling.precision + (2 * kDigitSlack);
}

/// Writes `value` as Python does, and returns the end of the text.
char* write_float(char* out, double value, const FloatSpelling& spelling);
char* write_float(char* out, float value, const FloatSpelling& spelling);

}  // namespace kote
