// What needs the calendar, or an interval's three parts. Timestamps are in microseconds.
#include <cmath>

#include "expr/sql/dates/civil.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"

namespace kote::sql {
namespace {

int64_t first_day_of(int64_t months_since_1970) {
  return days_of(1970 + floor_divide<int64_t>(months_since_1970, 12),
                 floor_modulo<int64_t>(months_since_1970, 12) + 1, 1);
}

int64_t month_number(const CivilDate& date) {
  return ((date.year - int64_t{1970}) * 12) + date.month - 1;
}

/// A day that the new month lacks becomes its last.
int64_t months_later(int64_t days, int64_t months) {
  const CivilDate date = civil_of(days);
  const int64_t month = month_number(date) + months;
  const int64_t same_day = first_day_of(month) + date.day - 1;
  return date.day <= 28 ? same_day : std::min(same_day, first_day_of(month + 1) - 1);
}

std::optional<int64_t> try_shift(int64_t moment, const Interval& by) {
  const int64_t day = by.months == 0 ? day_of(moment) : months_later(day_of(moment), by.months);
  return if_finite<int64_t>((Wide{day + by.days} * kMicrosPerDay) + time_of(moment) + by.micros);
}

Interval checked_interval(Wide months, Wide days, Wide micros) {
  const std::optional<Interval> interval = interval_of(months, days, micros);
  if (!interval) fail<RangeError>("An interval is out of range");
  return *interval;
}

/// Parts of a month spill into days, and parts of a day into microseconds. What spills is first
/// rounded to millionths, as in PostgreSQL.
template <class Scale>
Interval scale_interval(const Interval& interval, Scale scale) {
  const auto to_millionths = [](double value) { return std::nearbyint(value * 1e6) / 1e6; };
  const double months = scale(interval.months);
  const double days = scale(interval.days);
  const double spilt_days = to_millionths((months - std::trunc(months)) * kDaysPerMonth);
  double seconds = to_millionths((days - std::trunc(days) + spilt_days - std::trunc(spilt_days)) *
                                 kSecondsPerDay);
  const double whole_days = std::trunc(seconds / kSecondsPerDay);
  seconds -= whole_days * kSecondsPerDay;
  const auto exact = [](double value) {
    return std::fabs(value) < 0x1p100 ? static_cast<Wide>(value) : kMaxWide;
  };
  return checked_interval(
      exact(months), exact(std::trunc(days) + std::trunc(spilt_days) + whole_days),
      exact(std::nearbyint(scale(static_cast<double>(interval.micros)) + (seconds * 1e6))));
}

/// Field by field, borrowing days from the earlier month.
Interval age(int64_t later, int64_t earlier) {
  const int64_t sign = later < earlier ? -1 : 1;
  if (sign < 0) std::swap(later, earlier);
  const CivilDate to = civil_of(day_of(later));
  const CivilDate from = civil_of(day_of(earlier));
  int64_t months = month_number(to) - month_number(from);
  int64_t days = int64_t{to.day} - from.day;
  int64_t micros = time_of(later) - time_of(earlier);
  if (micros < 0) micros += kMicrosPerDay, --days;
  if (days < 0) days += from.days_in_month, --months;
  return checked_interval(sign * months, sign * days, sign * micros);
}

int64_t whole_months_between(int64_t start, int64_t end) {
  if (end < start) return -whole_months_between(end, start);
  const int64_t months =
      month_number(civil_of(day_of(end))) - month_number(civil_of(day_of(start)));
  const std::pair reached(months_later(day_of(start), months), time_of(start));
  return reached > std::pair(day_of(end), time_of(end)) ? months - 1 : months;
}

template <class Next>
void append_series(std::string& out, int64_t first, int64_t end, bool is_rising, bool has_end,
                   Next next) {
  const Vector element = Vector::constant(kInt64Type, first);
  for (std::optional value = first; value; value = next(*value)) {
    if (*value == end ? !has_end : (*value < end) != is_rising) return;
    *element.data<int64_t>() = *value;
    append_element(out, element, 0);
    check_string_size(out.size());
  }
}

}  // namespace

void add_date_arithmetic(ScalarTable& table) {
  table.add_rows("shift_timestamp", kFails, [](int64_t moment, Interval by) {
    const std::optional<int64_t> shifted = try_shift(moment, by);
    if (!shifted)
      fail<ConversionError>("A timestamp and an interval add up to a time out of range");
    return *shifted;
  });
  table.add_rows("shift_time", kTotal, [](int64_t time, Interval by) {
    return time_of(time_of(time) + time_of(by.micros));
  });
  table.add_rows("first_of_month", kTotal, [](int64_t months) {
    constexpr int64_t kFurthest = int64_t{1} << 32;
    return first_day_of(std::clamp(months, -kFurthest, kFurthest));
  });
  table.add_rows("age", kTotal, [](int64_t later, int64_t earlier) { return age(later, earlier); });
  table.add_rows("whole_months", kTotal,
                 [](int64_t start, int64_t end) { return whole_months_between(start, end); });

  table.add_rows("interval_months", kTotal,
                 [](Interval interval) { return int64_t{interval.months}; });
  table.add_rows("interval_days", kTotal, [](Interval interval) { return int64_t{interval.days}; });
  table.add_rows("interval_micros", kTotal, [](Interval interval) { return interval.micros; });
  // Such an interval is packed as its length alone.
  table.add_rows("interval_of_micros", kTotal, [](int64_t micros) { return Wide{micros}; });
  table.add_rows("interval_add", kFails, [](Interval a, Interval b) {
    return checked_interval(Wide{a.months} + b.months, Wide{a.days} + b.days,
                            Wide{a.micros} + b.micros);
  });
  table.add_rows("interval_times", kFails, [](Interval interval, int64_t count) {
    return checked_interval(Wide{interval.months} * count, Wide{interval.days} * count,
                            Wide{interval.micros} * count);
  });
  table.add_rows("interval_scaled", kFails, [](Interval interval, double factor) {
    return scale_interval(interval, [=](double part) { return part * factor; });
  });
  table.add_rows("interval_divided", kFails,
                 [](Interval interval, double divisor) -> std::optional<Interval> {
                   if (divisor == 0) return std::nullopt;
                   return scale_interval(interval, [=](double part) { return part / divisor; });
                 });

  table.add_rows("integer_series", kFails,
                 [](std::string& out, int64_t first, int64_t end, int64_t step, uint8_t has_end) {
                   if (step == 0) return;
                   constexpr int64_t kMostElements = UINT32_MAX / (1 + sizeof(int64_t));
                   if ((Wide{end} - first) / step > kMostElements)
                     fail<DataError>("A list is limited to 4 GiB");
                   append_series(out, first, end, step > 0, has_end != 0, [=](int64_t value) {
                     return __builtin_add_overflow(value, step, &value) ? std::nullopt
                                                                        : std::optional(value);
                   });
                 });
  table.add_rows("timestamp_series", kFails,
                 [](std::string& out, int64_t first, int64_t end, Interval step, uint8_t has_end) {
                   const auto [least, most] =
                       std::minmax<int64_t>({step.months, step.days, step.micros, 0});
                   if (least < 0 && most > 0)
                     fail<DataError>("The parts of a series' step must have one sign");
                   if (least == most) return;
                   append_series(out, first, end, most > 0, has_end != 0,
                                 [&](int64_t value) { return try_shift(value, step); });
                 });
}

}  // namespace kote::sql
