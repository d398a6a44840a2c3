#include "expr/sql/casts/time_text.h"

#include "expr/sql/casts/scanner.h"
#include "expr/sql/dates/civil.h"

namespace kote::sql {
namespace {

constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kBillion = 1'000'000'000;

[[gnu::flatten]] std::optional<int64_t> scan_date(Scanner& text) {
  if (!is_digit(text.peek()) && text.skip_word("epoch")) return 0;
  const bool is_negative = text.skip('-');
  std::optional<int64_t> year = text.number(9);
  const char separator = text.peek();
  if (!year || std::string_view("-/\\ ").find(separator) == std::string_view::npos) return {};
  text.skip(separator);
  const std::optional<int64_t> month = text.number(2);
  if (!month || !text.skip(separator)) return {};
  const std::optional<int64_t> day = text.number(2);
  if (!day || is_digit(text.peek())) return {};
  if (text.peek(1) == '(' && text.skip_word(" (BC)")) {
    if (is_negative || *year == 0) return {};
    year = 1 - *year;
  }
  if (is_negative) year = -*year;
  if (!is_valid_date(*year, *month, *day)) return {};
  return days_of(*year, *month, *day);
}

/// In nanoseconds, with any number of hours.
std::optional<Wide> scan_clock(Scanner& text) {
  const std::optional<int64_t> hours = text.number(10);
  if (!hours || !text.skip(':')) return {};
  const std::optional<int64_t> minutes = text.is_done() ? 0 : text.number(2);
  if (!minutes || *minutes >= 60 || !(text.is_done() || text.skip(':'))) return {};
  const std::optional<int64_t> seconds = text.is_done() ? 0 : text.number(2);
  if (!seconds || *seconds >= 60) return {};
  return (Wide{(*hours * 3600) + (*minutes * 60) + *seconds} * kBillion) + text.fraction();
}

std::optional<int64_t> scan_time_of_day(Scanner& text) {
  const std::optional<Wide> nanos = scan_clock(text);
  if (!nanos || *nanos > kMicrosPerDay * kNanosPerMicro) return {};
  return static_cast<int64_t>(*nanos);
}

/// In seconds. It must end the text.
std::optional<int64_t> scan_offset(Scanner text) {
  if (text.is_done() || equals_in_any_case(text.rest, " UTC") || text.rest == "Z") return 0;
  const bool is_west = text.skip('-');
  if (!is_west && !text.skip('+')) return {};
  int64_t seconds = 0;
  for (int64_t weight = 3600; weight > 0; weight /= 60) {
    if (!is_digit(text.peek(1))) return {};
    const std::optional<int64_t> part = text.number(2);
    if (!part) return {};
    seconds += *part * weight;
    if (text.is_done()) return is_west ? -seconds : seconds;
    text.skip(':');
  }
  return {};
}

struct IntervalUnit {
  /// Each with a space before and after it.
  std::string_view names;
  Interval size;
};

constexpr std::array<IntervalUnit, 13> kIntervalUnits{{
    {" millennium millennia millenium mil mils ", {12'000}},
    {" century centuries cent c ", {1200}},
    {" decade decades dec decs ", {120}},
    {" year years yr yrs y ", {12}},
    {" quarter quarters ", {3}},
    {" month months mon mons ", {1}},
    {" week weeks w weekofyear ", {0, 7}},
    {" day days d dayofmonth ", {0, 1}},
    {" hour hours hr hrs h ", {0, 0, kMicrosPerHour}},
    {" minute minutes min mins m ", {0, 0, kMicrosPerMinute}},
    {" second seconds sec secs s ", {0, 0, kMicrosPerSecond}},
    {" millisecond milliseconds ms msec msecs msecond mseconds ", {0, 0, 1000}},
    {" microsecond microseconds us usec usecs usecond useconds ", {0, 0, 1}},
}};

std::optional<Interval> unit_named(std::string_view word) {
  std::string spaced = " ";
  for (const char letter : word) spaced += ascii_lower(letter);
  spaced += ' ';
  for (const IntervalUnit& unit : kIntervalUnits) {
    if (unit.names.find(spaced) != std::string_view::npos) return unit.size;
  }
  return {};
}

struct IntervalSum {
  Wide months = 0;
  Wide days = 0;
  Wide micros = 0;

  /// A fraction spills into the next smaller part only, and that of a year not even there.
  void add(const Interval& unit, Wide billionths) {
    const Wide in_months = billionths * unit.months;
    const Wide in_days = billionths * unit.days;
    months += in_months / kBillion;
    days += in_days / kBillion;
    if (unit.months < 12) days += in_months % kBillion * kDaysPerMonth / kBillion;
    micros += divide_rounding<Wide>(
        (billionths * unit.micros) + (in_days % kBillion * kMicrosPerDay), kBillion);
  }
};

}  // namespace

std::optional<int32_t> parse_date(std::string_view text) {
  Scanner scanner{trimmed(text)};
  const std::optional<int64_t> days = scan_date(scanner);
  return days ? if_finite<int32_t>(*days) : std::nullopt;
}

std::optional<int64_t> parse_time_of_day(std::string_view text) {
  Scanner scanner{trimmed(text)};
  if (const auto nanos = scan_time_of_day(scanner)) return *nanos / kNanosPerMicro;
  const auto micros = parse_timestamp(text, {Kind::kTimestamp, Missing::kMask, TimeUnit::kMicro});
  return micros ? std::optional(time_of(*micros)) : std::nullopt;
}

std::optional<int64_t> parse_timestamp(std::string_view text, const Type& type) {
  Scanner scanner{trimmed(text)};
  const std::optional<int64_t> days = scan_date(scanner);
  if (!days) return {};
  int64_t nanos = 0;
  if (!scanner.is_done()) {
    if (!scanner.skip('T') && scanner.take_while(is_space).empty()) return {};
    const std::optional<int64_t> clock = scan_time_of_day(scanner);
    const std::optional<int64_t> offset = scan_offset(scanner);
    if (!clock || !offset) return {};
    nanos = *clock;
    if (type.zone != nullptr || type.unit == TimeUnit::kNano) nanos -= *offset * kBillion;
  }
  const Wide midnight = Wide{*days} * kMicrosPerDay;
  if (type.unit == TimeUnit::kNano) return if_finite<int64_t>((midnight * kNanosPerMicro) + nanos);
  const auto micros = if_finite<int64_t>(midnight + floor_divide(nanos, kNanosPerMicro));
  if (!micros || type.unit == TimeUnit::kMicro) return micros;
  return divide_rounding(*micros, kMicrosPerSecond / ticks_per_second(type.unit));
}

std::optional<Interval> parse_interval(std::string_view text) {
  Scanner scanner{trimmed(text)};
  scanner.skip('@');
  IntervalSum sum;
  bool is_first = true;
  for (; scanner.take_while(is_space), !scanner.is_done(); is_first = false) {
    if (!is_first && equals_in_any_case(scanner.rest, "ago")) {
      return interval_of(-sum.months, -sum.days, -sum.micros);
    }
    const int sign = scanner.skip('-') ? -1 : 1;
    Scanner clock = scanner;
    const std::optional<int64_t> whole = scanner.number(18);
    if (!whole) return {};
    if (scanner.peek() == ':') {
      const std::optional<Wide> nanos = scan_clock(clock);
      if (!nanos) return {};
      sum.micros += sign * (*nanos / kNanosPerMicro);
      scanner = clock;
      continue;
    }
    const Wide billionths = sign * ((Wide{*whole} * kBillion) + scanner.fraction());
    scanner.take_while(is_space);
    const std::optional<Interval> unit =
        unit_named(is_first && scanner.is_done() ? "s" : scanner.take_while(is_letter));
    if (!unit) return {};
    sum.add(*unit, billionths);
    if (!interval_of(sum.months, sum.days, sum.micros)) return {};
  }
  return is_first ? std::nullopt : interval_of(sum.months, sum.days, sum.micros);
}

}  // namespace kote::sql
