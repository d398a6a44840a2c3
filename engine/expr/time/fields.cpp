#include <cstdlib>

#include "column/gather.h"
#include "column/missing.h"
#include "expr/kernels/families.h"
#include "expr/kernels/map.h"
#include "expr/time/calendar.h"
#include "expr/time/divisor.h"
#include "expr/time/ticks.h"

namespace kote {
namespace {

constexpr Type kFieldType{Kind::kInt32};

Vector whole_days(const Vector& times) {
  if (times.type().kind == Kind::kDate) {
    return map_unary<int64_t, int32_t>(kInt64Type, times, std::identity());
  }
  return Divisor(kNanosPerDay / nanos_per_tick(times.type().unit)).quotients(times);
}

bool are_civil(const Vector& days) {
  return vectorized(
      [](const int64_t* in, size_t count) {
        int64_t signs = 0;
        for (size_t i = 0; i < count; ++i)
          signs |= (kMaxCivilDays - in[i]) | (kMaxCivilDays + in[i]);
        return signs >= 0;
      },
      days.data<int64_t>(), days.size());
}

/// `field` takes int32 days, and grows by `per_era` in 400 years.
template <class Out, class Field>
Vector calendar_field(const Vector& times, const Type& type, Field field, int64_t per_era) {
  const Vector days = whole_days(times);
  if (are_civil(days)) {
    return map_unary<Out, int64_t>(type, days,
                                   [=](int64_t day) { return field(static_cast<int32_t>(day)); });
  }
  Vector result = Vector::allocate(type, days.size());
  for (size_t row = 0; row < days.size(); ++row) {
    const auto [eras, day] = std::lldiv(days.data<int64_t>()[row], kDaysPerEra);
    result.data<Out>()[row] = static_cast<Out>(field(static_cast<int32_t>(day)) + (eras * per_era));
  }
  return result;
}

/// How many `part`s have passed since the last whole `period`. Both are in nanoseconds.
Vector clock_field(const Vector& times, int64_t period, int64_t part) {
  const int64_t tick = nanos_per_tick(times.type().unit);
  Vector rest = Divisor(std::max<int64_t>(period / tick, 1)).remainders(times);
  if (part > tick) rest = Divisor(part / tick).quotients(rest);
  const auto parts_per_tick = static_cast<uint32_t>(std::max<int64_t>(tick / part, 1));
  return map_unary<int32_t, int64_t>(kFieldType, rest, [=](int64_t count) {
    return static_cast<uint32_t>(count) * parts_per_tick;
  });
}

Vector make_dates(Arguments in, const Type& type) {
  const Vector years = flatten(in[0]);
  const Vector months = flatten(in[1]);
  const Vector days = flatten(in[2]);
  const Vector dates = Vector::allocate(type, years.size());
  const Buffer is_bad = Buffer::allocate(dates.size());
  for (size_t row = 0; row < dates.size(); ++row) {
    const int64_t year = years.data<int64_t>()[row];
    const int64_t month = months.data<int64_t>()[row];
    const int64_t day = days.data<int64_t>()[row];
    const bool is_good =
        year >= -kMaxCivilYear && year <= kMaxCivilYear && is_valid_date(year, month, day);
    is_bad.as()[row] = is_good ? 0 : 1;
    dates.data<int32_t>()[row] =
        is_good ? days_since_1970(static_cast<int32_t>(year), month, day) : 0;
  }
  return dates.with_mask(is_bad);
}

/// `other` is the kind that the field has besides timestamps.
void add_field(FunctionRegistry& registry, const char* name, Kind other, Type result,
               std::function<Vector(const Vector&)> field) {
  registry.add({
      .name = name,
      .result_type = [=](ArgumentTypes types) -> std::optional<Type> {
        if (types.size() != 1) return std::nullopt;
        if (types[0].kind != Kind::kTimestamp && types[0].kind != other) return std::nullopt;
        return result;
      },
      .kernel = [field = std::move(field)](
                    Arguments in,
                    const Type&) { return field(in[0]).with_mask(missing_flags(in[0])); },
      .reads_masks = true,
  });
}

template <class Out = int32_t, class Field>
void add_calendar_field(FunctionRegistry& registry, const char* name, Field field,
                        int64_t per_era = 0) {
  const Type type = sizeof(Out) == 8 ? kInt64Type : kFieldType;
  add_field(registry, name, Kind::kDate, type,
            [=](const Vector& times) { return calendar_field<Out>(times, type, field, per_era); });
}

void add_clock_field(FunctionRegistry& registry, const char* name, int64_t period, int64_t part) {
  add_field(registry, name, Kind::kDuration, kFieldType,
            [=](const Vector& times) { return clock_field(times, period, part); });
}

}  // namespace

void register_time_fields(FunctionRegistry& registry) {
  const auto add = [&](const char* name, auto field, int64_t per_era = 0) {
    add_calendar_field(registry, name, field, per_era);
  };
  add("year", [](int32_t days) { return CivilDate(days).year; }, 400);
  add("quarter", [](int32_t days) { return (CivilDate(days).month + 2) / 3; });
  add("month", [](int32_t days) { return CivilDate(days).month; });
  add("day", [](int32_t days) { return CivilDate(days).day; });
  add("day_of_week", [](int32_t days) { return CivilDate(days).day_of_week; });
  add("day_of_year", [](int32_t days) { return CivilDate(days).day_of_year; });
  add("days_in_month", [](int32_t days) { return CivilDate(days).days_in_month; });
  add("days_in_year", [](int32_t days) { return CivilDate(days).days_in_year; });
  add("iso_year", [](int32_t days) { return thursday_of_week(days).year; }, 400);
  add("iso_week", [](int32_t days) { return (thursday_of_week(days).day_of_year + 6) / 7; });
  const auto month_number = [](int32_t days) {
    const CivilDate date(days);
    return ((date.year - 1970) * 12) + static_cast<int32_t>(date.month) - 1;
  };
  add_calendar_field<int64_t>(registry, "month_number", month_number, 4800);

  constexpr int64_t kMinute = 60 * kNanosPerSecond;
  add_field(registry, "whole_days", Kind::kDuration, kInt64Type, whole_days);
  add_clock_field(registry, "hour", kNanosPerDay, 60 * kMinute);
  add_clock_field(registry, "minute", 60 * kMinute, kMinute);
  add_clock_field(registry, "second", kMinute, kNanosPerSecond);
  add_clock_field(registry, "second_of_day", kNanosPerDay, kNanosPerSecond);
  add_clock_field(registry, "microsecond", kNanosPerSecond, 1000);
  add_clock_field(registry, "nanosecond", 1000, 1);

  registry.add({.name = "make_date",
                .result_type = fixed_signature({kInt64Type, kInt64Type, kInt64Type}, {Kind::kDate}),
                .kernel = make_dates});
}

}  // namespace kote
