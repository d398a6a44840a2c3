#include <array>

#include "expr/kernels/families.h"
#include "expr/kernels/map.h"
#include "expr/time/divisor.h"
#include "expr/time/ticks.h"
#include "expr/time/time.h"

namespace kote {
namespace {

std::optional<Type> time_sum_type(ArgumentTypes types, bool subtracts) {
  if (types.size() != 2 || !types[0].has_nat() || !types[1].has_nat()) return std::nullopt;
  if (types[0].unit != types[1].unit) return std::nullopt;
  if (types[1].kind == Kind::kDuration) return types[0];
  if (!subtracts || types[0].kind != Kind::kTimestamp) return std::nullopt;
  return Type{Kind::kDuration, Missing::kSentinel, types[0].unit};
}

Bounds time_sum_bounds(const Bounds& left, const Bounds& right, bool subtracts) {
  if (!right.range) return {};
  int64_t least = std::get<int64_t>(right.range->min);
  int64_t most = std::get<int64_t>(right.range->max);
  if (subtracts) least = negate_ticks(std::exchange(most, negate_ticks(least)));
  Bounds bounds = mapped_bounds(
      left, [=](int64_t min) { return add_ticks(min, least); },
      [=](int64_t max) { return add_ticks(max, most); });
  bounds.may_be_missing |= right.may_be_missing;
  return bounds;
}

template <bool subtracts>
Function time_sum_function() {
  return {
      .name = subtracts ? "time_sub" : "time_add",
      .result_type = [](ArgumentTypes types) { return time_sum_type(types, subtracts); },
      .kernel =
          [](Arguments in, const Type& type) {
            return map_binary<int64_t, int64_t>(type, in[0], in[1], [](int64_t a, int64_t b) {
              return add_ticks(a, subtracts ? negate_ticks(b) : b);
            });
          },
      .bounds = [](std::span<const Bounds> in, ArgumentTypes,
                   const Type&) { return time_sum_bounds(in[0], in[1], subtracts); },
      .infix = subtracts ? "-" : "+",
  };
}

Vector round_ticks(const Vector& times, int64_t step, Rounding rounding) {
  // The furthest that a time may lie past an even and an odd multiple, and still round down.
  int64_t after_even = rounding == Rounding::kDown ? step : 0;
  int64_t after_odd = after_even;
  if (rounding == Rounding::kHalfToEven) after_even = step / 2, after_odd = (step - 1) / 2;
  return map_binary<int64_t, int64_t>(
      times.type(), times, Divisor(step).quotients(times), [=](int64_t ticks, int64_t steps) {
        const int64_t back = wrapping_add(wrapping_mul(steps, step), negate_ticks(ticks));
        const int64_t furthest = (steps & 1) != 0 ? after_odd : after_even;
        return add_ticks(ticks, wrapping_add(back, back < -furthest ? step : 0));
      });
}

auto refining(int64_t factor) {
  return [factor, most = INT64_MAX / factor](int64_t ticks) {
    return ((ticks < -most) | (ticks > most)) != 0 ? kNaT : wrapping_mul(ticks, factor);
  };
}

Vector rescale_ticks(Arguments in, const Type& type) {
  const int64_t from = nanos_per_tick(in[0].type().unit);
  const int64_t to = nanos_per_tick(type.unit);
  if (from >= to) return map_unary<int64_t, int64_t>(type, in[0], refining(from / to));
  return map_binary<int64_t, int64_t>(
      type, in[0], Divisor(to / from).quotients(in[0]),
      [](int64_t ticks, int64_t coarse) { return ticks == kNaT ? kNaT : coarse; });
}

Bounds rescale_bounds(std::span<const Bounds> in, ArgumentTypes types, const Type& type) {
  const int64_t from = nanos_per_tick(types[0].unit);
  const int64_t to = nanos_per_tick(type.unit);
  const auto rescale = [=](int64_t ticks) {
    return from >= to ? refining(from / to)(ticks) : Divisor(to / from).quotient(ticks);
  };
  return mapped_bounds(in[0], rescale, rescale);
}

}  // namespace

void register_time_arithmetic(FunctionRegistry& registry) {
  registry.add(time_sum_function<false>());
  registry.add(time_sum_function<true>());
}

FunctionPtr rounding_function(int64_t step, Rounding rounding) {
  if (step < 1) fail("cannot round to a step of ", step);
  constexpr std::array kNames{"floor", "ceil", "round"};
  return std::make_shared<const Function>(Function{
      .name = join_text(kNames.at(static_cast<size_t>(rounding)), "_time[", step, ']'),
      .result_type = same_time_type,
      .kernel = [=](Arguments in, const Type&) { return round_ticks(in[0], step, rounding); },
      .bounds =
          [=](std::span<const Bounds> in, ArgumentTypes, const Type&) {
            return mapped_bounds(
                in[0], [=](int64_t min) { return add_ticks(min, -step); },
                [=](int64_t max) { return add_ticks(max, step); });
          },
  });
}

FunctionPtr rescaling_function(TimeUnit unit) {
  return std::make_shared<const Function>(Function{
      .name = "rescale_time",
      .result_type =
          [=](ArgumentTypes types) {
            std::optional<Type> type = same_time_type(types);
            if (type) type->unit = unit;
            return type;
          },
      .kernel = rescale_ticks,
      .bounds = rescale_bounds,
  });
}

}  // namespace kote
