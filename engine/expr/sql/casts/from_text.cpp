#include <charconv>
#include <cmath>
#include <cstdlib>
#include <unordered_map>

#include "expr/sql/casts/casts.h"
#include "expr/sql/casts/scanner.h"
#include "expr/sql/casts/time_text.h"
#include "expr/sql/rows.h"

namespace kote::sql {
namespace {

using Text = std::string_view;

/// A number without its spaces, its plus, and the underscores between its digits.
Text plain_number(Text text, std::string& scratch) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.find('_') == Text::npos) return text;
  scratch.clear();
  for (size_t i = 0; i < text.size(); ++i) {
    const bool separates = text[i] == '_' && i > 0 && i + 1 < text.size() &&
                           hex_digit(text[i - 1]) < 16 && hex_digit(text[i + 1]) < 16;
    if (!separates) scratch += text[i];
  }
  return scratch;
}

std::optional<Wide> parse_in_base(Text digits, int base) {
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && stop == digits.end() ? std::optional<Wide>(value) : std::nullopt;
}

/// The number times 10^scale, with a half rounded away from zero.
std::optional<Wide> parse_exact(Text text, int scale) {
  Scanner scanner{text};
  const bool is_negative = scanner.skip('-');
  const Text whole = scanner.take_while(is_digit);
  const Text fraction = scanner.skip('.') ? scanner.take_while(is_digit) : Text();
  if (whole.empty() && fraction.empty()) return {};
  int64_t kept = std::ssize(whole) + scale;
  if (scanner.skip_word("e")) {
    const bool is_down = !scanner.skip('+') && scanner.skip('-');
    const std::optional<int64_t> exponent = scanner.number(4);
    if (!exponent) return {};
    kept += is_down ? -*exponent : *exponent;
  }
  if (!scanner.is_done()) return {};
  const auto digit_at = [&](size_t i) {
    if (i < whole.size()) return whole[i] - '0';
    return i - whole.size() < fraction.size() ? fraction[i - whole.size()] - '0' : 0;
  };
  constexpr UnsignedWide kLimit = UnsignedWide{1} << 127;
  UnsignedWide value = 0;
  for (int64_t i = 0; i < kept; ++i) {
    if (value > kLimit / 10) return {};
    value = (value * 10) + digit_at(i);
  }
  if (kept >= 0 && digit_at(kept) >= 5) ++value;
  if (value > kLimit - (is_negative ? 0 : 1)) return {};
  return static_cast<Wide>(is_negative ? -value : value);
}

Vector parse_exacts(const Vector& texts, const SqlType& to) {
  const ExactRange range(to);
  const bool takes_bases = to.family == Family::kInteger && !to.is_wide();
  std::string scratch;
  return map_values(to.engine, texts, [&](Text given) {
    const Text text = plain_number(given, scratch);
    const char base =
        takes_bases && text.size() > 2 && text[0] == '0' ? ascii_lower(text[1]) : '\0';
    const std::optional<Wide> value = base == 'x' || base == 'b'
                                          ? parse_in_base(text.substr(2), base == 'x' ? 16 : 2)
                                          : parse_exact(text, to.scale);
    return value && range.holds(*value) ? value : std::nullopt;
  });
}

template <class T>
Vector parse_floats(const Vector& texts, const Type& type) {
  std::string scratch;
  return map_values(type, texts, [&](Text given) -> std::optional<T> {
    const Text text = plain_number(given, scratch);
    T value = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc::invalid_argument || stop != text.end()) return {};
    // Out of range, from_chars does not say at which end.
    return error == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
  });
}

std::optional<bool> parse_boolean(Text text) {
  for (const Text word : {"t", "true", "y", "yes", "1"}) {
    if (equals_in_any_case(text, word)) return true;
  }
  for (const Text word : {"f", "false", "n", "no", "0"}) {
    if (equals_in_any_case(text, word)) return false;
  }
  return {};
}

bool take_hex_byte(Text& text, std::string& bytes) {
  if (text.size() < 2 || hex_digit(text[0]) > 15 || hex_digit(text[1]) > 15) return false;
  bytes += static_cast<char>((hex_digit(text[0]) << 4) | hex_digit(text[1]));
  text.remove_prefix(2);
  return true;
}

std::optional<Text> parse_blob(Text text, std::string& bytes) {
  bytes.clear();
  while (!text.empty()) {
    if (text.starts_with("\\x")) {
      text.remove_prefix(2);
      if (!take_hex_byte(text, bytes)) return {};
      continue;
    }
    if (text[0] == '\\' || static_cast<uint8_t>(text[0]) >= 0x80) return {};
    bytes += text[0];
    text.remove_prefix(1);
  }
  return bytes;
}

std::optional<Text> parse_uuid(Text text, std::string& bytes) {
  bytes.clear();
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  while (!text.empty()) {
    if (text[0] == '-') {
      text.remove_prefix(1);
    } else if (!take_hex_byte(text, bytes)) {
      return {};
    }
  }
  return bytes.size() == sizeof(Wide) ? std::optional<Text>(bytes) : std::nullopt;
}

Vector parse_enums(const Vector& texts, const SqlType& to) {
  std::unordered_map<Text, int32_t> codes;
  for (const std::string& name : to.names) codes.emplace(name, codes.size());
  return map_values(to.engine, texts, [&](Text text) {
    const auto found = codes.find(text);
    return found == codes.end() ? std::nullopt : std::optional(found->second);
  });
}

}  // namespace

Vector parse_scalars(const Vector& texts, const SqlType& to) {
  const auto map = [&](auto op) { return map_values(to.engine, texts, op); };
  std::string bytes;
  switch (to.family) {
    case Family::kBoolean: return map([](Text text) { return parse_boolean(text); });
    case Family::kInteger:
    case Family::kDecimal: return parse_exacts(texts, to);
    case Family::kFloat:
      return to.engine.kind == Kind::kFloat32 ? parse_floats<float>(texts, to.engine)
                                              : parse_floats<double>(texts, to.engine);
    case Family::kBlob: return map([&](Text text) { return parse_blob(text, bytes); });
    case Family::kUuid: return map([&](Text text) { return parse_uuid(text, bytes); });
    case Family::kEnum: return parse_enums(texts, to);
    case Family::kDate: return map([](Text text) { return parse_date(text); });
    case Family::kTime: return map([](Text text) { return parse_time_of_day(text); });
    case Family::kTimestamp:
      return map([&](Text text) { return parse_timestamp(text, to.engine); });
    case Family::kInterval: return map([](Text text) { return parse_interval(text); });
    default: return map([](Text) { return std::optional<int32_t>(); });
  }
}

}  // namespace kote::sql
