// `format`, with Python's braces, and `printf`. Arguments are BOOLEAN, BIGINT, HUGEINT, DOUBLE or
// VARCHAR.
#include <charconv>
#include <cmath>
#include <cstdio>

#include "expr/sql/casts/casts.h"
#include "expr/sql/casts/scanner.h"
#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"

namespace kote::sql {
namespace {

struct Field {
  Text fill = " ";
  char align = '\0';
  char sign = '\0';
  bool is_alternate = false;
  int64_t width = 0;
  char separator = '\0';
  std::optional<int64_t> precision = {};
  char letter = '\0';
  bool wraps_negatives = false;
};

char take_one_of(Scanner& format, Text choices) {
  const char next = format.peek();
  return choices.find(next) != Text::npos && format.skip(next) ? next : '\0';
}

void scan_sizes(Scanner& format, Field& field) {
  constexpr size_t kMostDigits = 6;
  field.width = format.number(kMostDigits).value_or(0);
  if (const char separator = take_one_of(format, ",_'")) field.separator = separator;
  if (format.skip('.')) field.precision = format.number(kMostDigits).value_or(0);
}

[[noreturn]] void wrong_letter(const Field& field, const SqlType& type) {
  fail<DataError>("The format \"", field.letter, "\" does not take a value of type ", type.name);
}

std::string float_digits(double value, const Field& field) {
  std::string digits;
  if (field.letter == '\0' && !field.precision) return append_float(digits, value), digits;
  const bool keeps_zeros =
      field.is_alternate || (field.letter == '\0' && (value >= 1 || value < 1e-4));
  const std::string format =
      join_text(keeps_zeros ? "%#.*" : "%.*", field.letter == '\0' ? 'g' : field.letter);
  const auto precision = static_cast<int>(field.precision.value_or(6));
  digits.resize(320 + precision);  // The greatest double has 309 digits.
  digits.resize(std::snprintf(digits.data(), digits.size(), format.c_str(), precision, value));
  return field.letter == '\0' && digits.ends_with('.') ? digits + '0' : digits;
}

std::string integer_digits(Wide value, const Field& field, std::string& prefix) {
  const char letter = ascii_lower(field.letter);
  const unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
  if (field.is_alternate && base != 10) (prefix += '0').append(base == 8 ? 0 : 1, field.letter);
  std::string digits;
  UnsignedWide rest = value < 0 ? -static_cast<UnsignedWide>(value) : value;
  for (; rest != 0 || std::ssize(digits) < std::max<int64_t>(field.precision.value_or(1), 1);
       rest /= base) {
    digits += (field.letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[rest % base];
  }
  return {digits.rbegin(), digits.rend()};
}

void append_field(std::string& out, const Field& field, const Vector& values, const SqlType& type,
                  size_t row) {
  const auto is_one_of = [&](Text letters) {
    return field.letter == '\0' || letters.find(field.letter) != Text::npos;
  };
  std::string prefix;
  std::string body;
  const bool is_text =
      type.family == Family::kText || (type.family == Family::kBoolean && is_one_of("s"));
  const auto put_sign = [&](bool is_negative) {
    if (is_negative || field.sign == '+' || field.sign == ' ')
      prefix += is_negative ? '-' : field.sign;
  };
  if (is_text) {
    if (!is_one_of("s")) wrong_letter(field, type);
    const Text text = type.family == Family::kText
                          ? RowReader<Text>(values)[row]
                          : (RowReader<uint8_t>(values)[row] != 0 ? "true" : "false");
    body = characters_between(text, 0, field.precision.value_or(INT64_MAX));
  } else if (type.family == Family::kFloat) {
    if (!is_one_of("eEfFgG")) wrong_letter(field, type);
    const double value = RowReader<double>(values)[row];
    put_sign(std::signbit(value));
    body = float_digits(std::fabs(value), field);
  } else {
    if (!is_one_of("diuxXob")) wrong_letter(field, type);
    Wide value = type.is_wide()    ? RowReader<Wide>(values)[row]
                 : type.is_exact() ? RowReader<int64_t>(values)[row]
                                   : RowReader<uint8_t>(values)[row];
    if (field.wraps_negatives && !type.is_wide()) value = static_cast<uint64_t>(value);
    put_sign(value < 0);
    body = integer_digits(value, field, prefix);
  }
  if (field.separator != '\0' && !is_text) {
    for (size_t end = Scanner{body}.take_while(is_digit).size(); end > 3;)
      body.insert(end -= 3, 1, field.separator);
  }
  const char align = field.align != '\0' ? field.align : is_text ? '<' : '>';
  const int64_t spare = std::max<int64_t>(field.width - std::ssize(prefix) - length_of(body), 0);
  const int64_t before = align == '<' ? 0 : align == '^' ? spare / 2 : spare;
  if (align == '=') out += std::exchange(prefix, "");
  for (int64_t i = 0; i < before; ++i) out += field.fill;
  (out += prefix) += body;
  for (int64_t i = before; i < spare; ++i) out += field.fill;
}

/// Reads what follows a `{`, and sets `argument` if that gives one.
Field scan_braces(Scanner& format, size_t& argument) {
  Field field;
  if (const std::optional<int64_t> index = format.number(9)) argument = *index;
  if (format.skip(':') && !format.is_done()) {
    Scanner after_fill = format;
    const Text fill = take_character(after_fill.rest);
    if (fill != "}") field.align = take_one_of(after_fill, "<>^=");
    if (field.align != '\0') {
      field.fill = fill;
      format = after_fill;
    } else {
      field.align = take_one_of(format, "<>^=");
    }
    field.sign = take_one_of(format, "+- ");
    field.separator = take_one_of(format, ",_'");
    field.is_alternate = format.skip('#');
    if (format.skip('0')) field.fill = "0", field.align = '=';
    scan_sizes(format, field);
    if (is_letter(format.peek())) field.letter = format.take_while(is_letter, 1)[0];
  }
  if (!format.skip('}')) fail<DataError>("A format has a '{' that is not closed where expected");
  return field;
}

/// The same after a `%`.
Field scan_percent(Scanner& format, size_t& argument) {
  Field field{.align = '>'};
  Scanner numbered = format;
  if (const std::optional<int64_t> index = numbered.number(9); index && numbered.skip('$')) {
    argument = *index - 1;
    format = numbered;
  }
  while (const char flag = take_one_of(format, "-+ #0,_'")) {
    if (flag == '-') field.align = '<', field.fill = " ";
    if (flag == '0' && field.align != '<') field.align = '=', field.fill = "0";
    if (flag == '+' || (flag == ' ' && field.sign != '+')) field.sign = flag;
    if (flag == ',' || flag == '_' || flag == '\'') field.separator = flag;
    field.is_alternate |= flag == '#';
  }
  scan_sizes(format, field);
  while (take_one_of(format, "lL") != '\0') continue;
  if (!is_letter(format.peek())) fail<DataError>("A format has a '%' with no letter after it");
  field.letter = format.take_while(is_letter, 1)[0];
  field.wraps_negatives = field.letter != 'd' && field.letter != 'i';
  return field;
}

template <char kOpener>
Vector format_rows(Arguments in, const Signature& types) {
  const RowReader<Text> formats(in[0]);
  RowWriter writer(types.result.engine, in);
  std::string out;
  writer.fill([&](size_t row) -> Text {
    out.clear();
    size_t next = 0;
    for (Scanner format{formats[row]}; !format.is_done();) {
      const char byte = format.peek();
      format.skip(byte);
      if (kOpener == '{' && byte == '}' && !format.skip('}'))
        fail<DataError>("A format has a stray '}'");
      if (byte != kOpener || format.skip(kOpener)) {
        out += byte;
        continue;
      }
      size_t argument = next++;
      const Field field =
          kOpener == '{' ? scan_braces(format, argument) : scan_percent(format, argument);
      if (argument >= in.size() - 1)
        fail<DataError>("The format '", formats[row], "' needs more arguments");
      append_field(out, field, in[argument + 1], types.arguments[argument + 1], row);
    }
    return out;
  });
  return writer.finish();
}

void append_bar(std::string& out, double value, double least, double most, double width) {
  if (!(width >= 1 && width <= 1000)) fail<RangeError>("A bar's width must be from 1 to 1000");
  const double filled = value >= most ? width : (value - least) / (most - least) * width;
  const int eighths = value > least && filled > 0 ? static_cast<int>(filled * 8) : 0;
  // U+2588 is a full block, and each code point after it is an eighth narrower.
  for (int rest = eighths; rest > 0; rest -= 8) {
    (out += "\xE2\x96") += static_cast<char>(0x90 - std::min(rest, 8));
  }
  out.append(std::max(static_cast<int>(width) - ((eighths + 7) / 8), 0), ' ');
}

}  // namespace

void add_formats(ScalarTable& table) {
  table.add_rows("bar", kFails,
                 [](std::string& out, double value, double least, double most, double width) {
                   append_bar(out, value, least, most, width);
                 });
  table.add("format", kFails, format_rows<'{'>);
  table.add("printf", kFails, format_rows<'%'>);
  table.add_rows("format_bytes", kTotal, [](std::string& out, int64_t bytes, int64_t step) {
    const Wide size = bytes < 0 ? -Wide{bytes} : bytes;
    constexpr Text kPrefixes = "KMGTP";
    size_t rank = 0;
    Wide unit = 1;
    for (; rank < kPrefixes.size() && size >= unit * step; ++rank) unit *= step;
    if (bytes < 0) out += '-';
    append_decimal(out, rank == 0 ? size : size / (unit / step) * 10 / step, rank == 0 ? 0 : 1);
    if (rank == 0) {
      out += size == 1 ? " byte" : " bytes";
    } else {
      ((out += ' ') += rank == 1 && step == 1000 ? 'k' : kPrefixes[rank - 1]) +=
          step == 1000 ? "B" : "iB";
    }
  });
}

}  // namespace kote::sql
