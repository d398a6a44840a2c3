#include "reference.h"

#include <arrow/util/utf8.h>

#include <chrono>

namespace kote::fuzz {
namespace {

/// Moves past the closing quote. False if there is none.
bool take_quoted(std::string_view text, size_t& at, const csv::Dialect& dialect, std::string& out) {
  for (++at; at < text.size(); ++at) {
    const bool has_next = at + 1 < text.size();
    const bool is_escape = text[at] == dialect.escape && has_next && text[at + 1] == dialect.escape;
    const bool is_quote = (text[at] == dialect.escape || text[at] == dialect.quote) && has_next &&
                          text[at + 1] == dialect.quote;
    if (is_escape || is_quote) {
      ++at;
    } else if (text[at] == dialect.quote) {
      ++at;
      return true;
    }
    out += text[at];
  }
  return false;
}

std::optional<int64_t> plain_time(std::string_view text) {
  constexpr std::string_view kPattern = "0000-00-00 00:00:00.000000";
  std::string full = "0000-00-00 00:00:00.000000";
  if (text.size() > 11 && text.ends_with('Z')) text.remove_suffix(1);
  const size_t size = text.size();
  if (size != 10 && size != 16 && size != 19 && (size < 21 || size > 26)) return std::nullopt;
  for (size_t at = 0; at < size; ++at) {
    full[at] = at == 10 && text[at] == 'T' ? ' ' : text[at];
    if ((full[at] >= '0' && full[at] <= '9' ? '0' : full[at]) != kPattern[at]) return std::nullopt;
  }
  const auto number = [&](size_t at, size_t count) { return std::stoi(full.substr(at, count)); };
  using namespace std::chrono;
  const year_month_day date{year(number(0, 4)), month(number(5, 2)), day(number(8, 2))};
  if (!date.ok() || number(0, 4) == 0 || number(11, 2) > 23 || number(14, 2) > 59 ||
      number(17, 2) > 59) {
    return std::nullopt;
  }
  return (sys_days(date).time_since_epoch() + hours(number(11, 2)) + minutes(number(14, 2)) +
          seconds(number(17, 2)) + microseconds(number(20, 6)))
      .count();
}

void compare_with_strtod(const std::string& text, const csv::NumberStyle& style, double value) {
  if (style.point != '.' || style.thousands || value != value) return;
  require(bytes_of(std::strtod(text.c_str(), nullptr)) == bytes_of(value), "floats are strtod's");
}

}  // namespace

std::optional<std::vector<PlainRecord>> plain_records(std::string_view text,
                                                      const csv::Dialect& dialect) {
  std::vector<PlainRecord> records;
  const std::string breaks{dialect.delimiter, '\r', '\n'};
  for (size_t at = 0; at < text.size(); at += text.substr(at).starts_with("\r\n") ? 2 : 1) {
    PlainRecord& record = records.emplace_back();
    for (;; ++at) {
      const size_t begin = at;
      std::string& field = record.fields.emplace_back();
      if (dialect.skips_leading_spaces && dialect.delimiter != ' ')
        at = std::min(text.find_first_not_of(' ', at), text.size());
      if (at < text.size() && text[at] == dialect.quote && !take_quoted(text, at, dialect, field))
        return std::nullopt;
      const size_t end = std::min(text.find_first_of(breaks, at), text.size());
      field += text.substr(at, end - at);
      record.raw.push_back(text.substr(begin, end - begin));
      at = end;
      if (at == text.size() || text[at] != dialect.delimiter) break;
    }
    record.is_blank =
        record.raw.size() == 1 && record.raw[0].find_first_not_of(" \t") == std::string_view::npos;
  }
  return records;
}

std::optional<Rows> plain_rows(const std::vector<PlainRecord>& records, const csv::Dialect& dialect,
                               size_t width) {
  using enum csv::LongRows;
  arrow::util::InitializeUTF8();
  const auto is_utf8 = [](std::string_view raw) { return arrow::util::ValidateUTF8(raw); };
  Rows rows;
  for (const auto& [fields, raw, is_blank] : records) {
    if (!std::ranges::all_of(raw, is_utf8)) return std::nullopt;
    if (is_blank && dialect.skips_blank_lines) continue;
    if (fields.size() < width && !dialect.pads_short_rows) return std::nullopt;
    if (fields.size() > width) {
      if (dialect.long_rows == kDrop) continue;
      const bool is_empty = std::ranges::all_of(std::span(raw).subspan(width), std::ranges::empty);
      if (dialect.long_rows == kFail || (dialect.long_rows == kCutIfEmpty && !is_empty))
        return std::nullopt;
    }
    rows.emplace_back(fields).resize(width);
  }
  return rows;
}

std::optional<Cells> plain_column(const Rows& rows, const csv::ColumnRequest& column,
                                  const csv::Reading& reading) {
  using enum csv::Reading::As;
  Cells cells;
  for (const std::vector<std::string>& row : rows) {
    const std::string& text = row[column.field];
    Cell& cell = cells.emplace_back();
    if (std::ranges::count(column.missing.texts(), text) != 0) continue;
    int64_t integer = 0;
    double real = 0;
    if (reading.as == kText) {
      cell = text;
    } else if (reading.as == kFloat) {
      if (!csv::parse_any_float(text, reading.style, real)) return std::nullopt;
      compare_with_strtod(text, reading.style, real);
      if (std::ranges::count(column.missing_floats, real) == 0) cell = bytes_of(real);
    } else if (reading.as == kTime) {
      const std::optional<int64_t> micros = plain_time(text);
      if (!micros) return std::nullopt;
      cell = bytes_of(*micros);
    } else if (reading.as == kInteger ? csv::parse_any_integer(text, reading.style, integer)
                                      : reading.parse_boolean(text, integer)) {
      cell = bytes_of(integer);
    } else {
      return std::nullopt;
    }
  }
  return cells;
}

}  // namespace kote::fuzz
