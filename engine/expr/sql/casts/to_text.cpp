#include <strings.h>

#include <charconv>
#include <cmath>

#include "expr/conversion/float_text.h"
#include "expr/sql/casts/casts.h"
#include "expr/sql/dates/civil.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/rows.h"
#include "expr/text/ascii.h"

namespace kote::sql {
namespace {

void append_padded(std::string& out, uint64_t value, size_t width) {
  std::array<char, 20> digits;
  const size_t size = std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data();
  if (size < width) out.append(width - size, '0');
  out.append(digits.data(), size);
}

/// Appends `separator` and two digits for each.
void append_pairs(std::string& out, char separator, uint64_t first, uint64_t second) {
  const auto digit = [](uint64_t value) { return static_cast<char>('0' + value); };
  const std::array text{separator, digit(first / 10),  digit(first % 10),
                        separator, digit(second / 10), digit(second % 10)};
  out.append(text.data(), text.size());
}

template <class T>
void append_shortest(std::string& out, T value) {
  constexpr FloatSpelling kSpelling{.positional_from = T(1e-4)};
  if (std::isnan(value) && std::signbit(value)) out += '-';
  std::array<char, max_float_bytes(kSpelling)> digits;
  out.append(digits.data(), write_float(digits.data(), value, kSpelling));
}

void append_date(std::string& out, int64_t days) {
  const CivilDate date = civil_of(days);
  append_padded(out, date.year > 0 ? date.year : 1 - date.year, 4);
  append_pairs(out, '-', date.month, date.day);
  if (date.year <= 0) out += " (BC)";
}

void append_clock(std::string& out, uint64_t ticks, uint64_t per_second = kMicrosPerSecond) {
  const uint64_t seconds = ticks / per_second;
  append_padded(out, seconds / 3600, 2);
  append_pairs(out, ':', seconds / 60 % 60, seconds % 60);
  if (ticks % per_second == 0) return;
  append_padded(out += '.', ticks % per_second * (1'000'000'000 / per_second), 9);
  out.erase(out.find_last_not_of('0') + 1);
}

void append_interval(std::string& out, const Interval& interval) {
  const auto append_count = [&](int32_t count, const char* unit) {
    if (count == 0) return;
    if (!out.empty()) out += ' ';
    append_decimal(out, count, 0);
    (out += unit) += count == 1 || count == -1 ? "" : "s";
  };
  append_count(interval.months / 12, " year");
  append_count(interval.months % 12, " month");
  append_count(interval.days, " day");
  if (interval.micros == 0 && !out.empty()) return;
  if (!out.empty()) out += ' ';
  if (interval.micros < 0) out += '-';
  const auto bits = static_cast<uint64_t>(interval.micros);
  append_clock(out, interval.micros < 0 ? -bits : bits);
}

void append_hex_byte(std::string& out, char byte, const char* digits) {
  (out += digits[static_cast<uint8_t>(byte) >> 4]) += digits[byte & 0xF];
}

void append_blob(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      out += byte;
    } else {
      append_hex_byte(out += "\\x", byte, "0123456789ABCDEF");
    }
  }
}

void append_uuid(std::string& out, std::string_view bytes) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
    append_hex_byte(out, bytes[i], "0123456789abcdef");
  }
}

void append_quoted(std::string& out, std::string_view text) {
  out += '\'';
  for (const char byte : text) {
    if (byte == '\'' || byte == '\\') out += '\\';
    out += byte;
  }
  out += '\'';
}

/// An element is quoted if it could not be read back otherwise.
void append_member(std::string& out, const Vector& texts, size_t row, const SqlType& type) {
  const std::string_view text =
      texts.is_missing(row) ? "NULL" : texts.data<StringRef>()[row].view();
  const bool is_plain =
      texts.is_missing(row) || type.is_nested() ||
      (!text.empty() && trimmed(text) == text && !equals_in_any_case(text, "null") &&
       text.find_first_of("\"'(),:=[]{}") == std::string_view::npos);
  is_plain ? void(out += text) : append_quoted(out, text);
}

Vector lists_to_text(const Vector& lists, const SqlType& type) {
  const UnpackedLists unpacked = unpack_lists(lists, type);
  const Vector texts = to_text(unpacked.elements, type.children[0]);
  const auto* offsets = unpacked.offsets.as<size_t>();
  RowWriter writer(kBytesType, lists.size(), lists.mask_buffer());
  std::string out;
  writer.fill([&](size_t row) -> std::string_view {
    out = '[';
    for (size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
      append_member(out += i == offsets[row] ? "" : ", ", texts, i, type.children[0]);
    }
    return out += ']';
  });
  return writer.finish();
}

Vector structs_to_text(const Vector& structs, const SqlType& type) {
  std::vector<Vector> fields = unpack_structs(structs, type);
  for (size_t i = 0; i < fields.size(); ++i) fields[i] = to_text(fields[i], type.children[i]);
  const bool has_names = !type.names[0].empty();
  RowWriter writer(kBytesType, structs.size(), structs.mask_buffer());
  std::string out;
  writer.fill([&](size_t row) -> std::string_view {
    out = has_names ? '{' : '(';
    for (size_t i = 0; i < fields.size(); ++i) {
      if (i > 0) out += ", ";
      if (has_names) append_quoted(out, type.names[i]), out += ": ";
      append_member(out, fields[i], row, type.children[i]);
    }
    return out += has_names ? '}' : ')';
  });
  return writer.finish();
}

Vector exact_to_text(const Vector& values, const SqlType& type) {
  const Buffer wides = unpack_wides(values);
  // A decimal with no room for a digit before the point shows none.
  const bool drops_zero = type.scale > 0 && type.scale == type.width;
  RowWriter writer(kBytesType, values.size(), values.mask_buffer());
  std::string out;
  writer.fill([&](size_t row) -> std::string_view {
    out.clear();
    append_decimal(out, wides.as<Wide>()[row], type.scale);
    return drops_zero ? out.erase(out[0] == '-' ? 1 : 0, 1) : out;
  });
  return writer.finish();
}

}  // namespace

void append_float(std::string& out, double value) { append_shortest(out, value); }
void append_float(std::string& out, float value) { append_shortest(out, value); }

void append_decimal(std::string& out, Wide value, int scale) {
  constexpr uint64_t kChunk = 10'000'000'000'000'000'000U;
  constexpr int kChunkDigits = 19;
  if (value < 0) out += '-';
  const auto bits = static_cast<UnsignedWide>(value);
  const UnsignedWide magnitude = value < 0 ? -bits : bits;
  if (magnitude < kChunk) {
    append_padded(out, static_cast<uint64_t>(magnitude), scale + 1);
  } else {
    append_padded(out, magnitude / kChunk, std::max(scale + 1 - kChunkDigits, 1));
    append_padded(out, magnitude % kChunk, kChunkDigits);
  }
  if (scale > 0) out.insert(out.end() - scale, '.');
}

Vector to_text(const Vector& values, const SqlType& type) {
  using std::string;
  const auto map = [&](auto op) { return map_values(kBytesType, values, op); };
  switch (type.family) {
    case Family::kText: return values;
    case Family::kBoolean:
      return map([](uint8_t value) { return std::string_view(value != 0 ? "true" : "false"); });
    case Family::kNull:
    case Family::kInteger:
    case Family::kDecimal: return exact_to_text(values, type);
    case Family::kFloat:
      if (type.engine.kind == Kind::kFloat32) {
        return map([](string& out, float value) { append_float(out, value); });
      }
      return map([](string& out, double value) { append_float(out, value); });
    case Family::kBlob:
      return map([](string& out, std::string_view bytes) { append_blob(out, bytes); });
    case Family::kUuid:
      return map([](string& out, std::string_view bytes) { append_uuid(out, bytes); });
    case Family::kEnum:
      return map([&](uint32_t code) {
        return code < type.names.size() ? std::optional<std::string_view>(type.names[code])
                                        : std::nullopt;
      });
    case Family::kDate: return map([](string& out, int32_t days) { append_date(out, days); });
    case Family::kTime: return map([](string& out, uint64_t micros) { append_clock(out, micros); });
    case Family::kTimestamp:
      return map([&, per_second = ticks_per_second(type.engine.unit)](string& out, int64_t ticks) {
        append_date(out, floor_divide(ticks, kSecondsPerDay * per_second));
        append_clock(out += ' ', floor_modulo(ticks, kSecondsPerDay * per_second), per_second);
        if (type.engine.zone != nullptr) out += "+00";
      });
    case Family::kInterval:
      return map([](string& out, Interval interval) { append_interval(out, interval); });
    case Family::kStruct: return structs_to_text(values, type);
    default: return lists_to_text(values, type);
  }
}

}  // namespace kote::sql
