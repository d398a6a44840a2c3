#include "io/csv/numbers.h"

#include <charconv>
#include <limits>
#include <string>

#include "expr/text/ascii.h"

namespace kote::csv {
namespace {

/// Copies a number's parts into the form that `from_chars` takes.
class NumberCopier {
 public:
  NumberCopier(std::string_view text, const NumberStyle& style) : rest_(text), style_(style) {
    copy_.clear();
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
    if (!style_.is_strict || !rest_.starts_with('+')) copy_sign();
  }

  /// False if the digits break the rules of a strict style.
  bool copy_whole_part(bool repeats_separators) {
    const bool starts_with_zero = rest_.starts_with('0');
    const size_t first_group = num_digits_ = copy_digits();
    bool is_regular = true;
    while (num_digits_ != 0 && skip_thousands()) {
      const size_t group = copy_digits();
      is_regular &= group == 3 && first_group <= 3;
      num_digits_ += group;
      if (group == 0 && !repeats_separators) break;
    }
    return !style_.is_strict || (is_regular && !(starts_with_zero && num_digits_ > 1));
  }
  void copy_fraction() {
    if (!skip(style_.point)) return;
    copy_ += '.';
    num_digits_ += copy_digits();
  }
  bool copy_exponent() {
    if (!skip('e') && !skip('E')) return true;
    copy_ += 'e';
    copy_sign();
    return copy_digits() != 0;
  }

  bool is_complete() const { return num_digits_ != 0 && std::ranges::all_of(rest_, is_space); }
  std::string_view copy() const { return copy_; }
  template <class T>
  std::errc convert(T& value) const {
    return std::from_chars(copy_.data(), copy_.data() + copy_.size(), value).ec;
  }

 private:
  bool skip(char byte) {
    if (!rest_.starts_with(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool skip_thousands() {
    if (!style_.thousands) return false;
    if (style_.is_strict && *style_.thousands == ' ') {
      for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
        if (!rest_.starts_with(space)) continue;
        rest_.remove_prefix(space.size());
        return true;
      }
    }
    return skip(*style_.thousands);
  }
  void copy_sign() {
    if (!skip('+') && skip('-')) copy_ += '-';
  }
  size_t copy_digits() {
    const size_t count = std::ranges::find_if_not(rest_, is_digit) - rest_.begin();
    copy_ += rest_.substr(0, count);
    rest_.remove_prefix(count);
    return count;
  }

  static std::string& scratch() {
    thread_local std::string text;
    return text;
  }

  std::string_view rest_;
  const NumberStyle& style_;
  std::string& copy_ = scratch();
  size_t num_digits_ = 0;
};

bool parse_word(std::string_view text, bool takes_nan, double& value) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  value = std::numeric_limits<double>::quiet_NaN();
  if (takes_nan && equals_in_any_case(text, "nan")) return true;
  value = (is_negative ? -1 : 1) * std::numeric_limits<double>::infinity();
  return equals_in_any_case(text, "inf") || equals_in_any_case(text, "infinity");
}

/// Zero or infinity, for a number that no double holds.
double beyond_range(std::string_view number) {
  const size_t mark = std::min(number.find('e'), number.size());
  const auto point = static_cast<double>(std::min(number.find('.'), mark));
  double exponent = 0;
  for (const char byte : number.substr(mark))
    exponent = is_digit(byte) ? (10 * exponent) + (byte - '0') : 0;
  if (number.substr(mark).starts_with("e-")) exponent = -exponent;
  const bool is_large = point + exponent > static_cast<double>(number.find_first_of("123456789"));
  const double magnitude = is_large ? std::numeric_limits<double>::infinity() : 0.0;
  return number.starts_with('-') ? -magnitude : magnitude;
}

}  // namespace

bool parse_any_integer(std::string_view text, const NumberStyle& style, int64_t& value) {
  NumberCopier number(text, style);
  return number.copy_whole_part(true) && number.is_complete() &&
         number.convert(value) == std::errc();
}

bool parse_any_float(std::string_view text, const NumberStyle& style, double& value) {
  NumberCopier number(text, style);
  if (!number.copy_whole_part(false)) return false;
  number.copy_fraction();
  if (!number.copy_exponent() || !number.is_complete())
    return parse_word(text, style.takes_nan, value);
  if (number.convert(value) != std::errc()) value = beyond_range(number.copy());
  return true;
}

Overflow find_overflow(std::string_view text, const NumberStyle& style) {
  if (text.size() < kOverflowDigits) return Overflow::kNone;
  const auto may_be_in_integer = [&](char byte) {
    return is_digit(byte) || byte == style.thousands;
  };
  // Most text is turned away by this much.
  if (!is_space(text[0]) && !std::ranges::all_of(text.substr(1, 8), may_be_in_integer))
    return Overflow::kNone;
  NumberCopier number(text, style);
  number.copy_whole_part(true);
  int64_t value = 0;
  if (number.convert(value) != std::errc::result_out_of_range) return Overflow::kNone;
  return number.is_complete() ? Overflow::kWhole : Overflow::kStart;
}

}  // namespace kote::csv
