#include <cmath>
#include <concepts>
#include <limits>

#include "column/missing.h"
#include "expr/kernels/families.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

// A float16 is a sign bit, 5 bits of exponent biased by 15, and 10 bits of fraction.
constexpr uint16_t kHalfSign = 0x8000;
constexpr uint16_t kHalfInfinity = 0x7C00;

double from_half(uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const int fraction = bits & 0x3FF;
  double magnitude =
      std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 0x1F) magnitude = fraction == 0 ? HUGE_VAL : sentinel<double>();
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

uint16_t to_half(double value) {
  if (std::isnan(value)) return sentinel<uint16_t>();
  const int sign = std::signbit(value) ? kHalfSign : 0;
  const double magnitude = std::fabs(value);
  if (magnitude >= 65536) return sign | kHalfInfinity;
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // A fraction that rounds up to the next power of two carries into the exponent.
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | (((exponent + 14) << 10) + steps);
}

template <class To, class From>
To convert_value(From value) {
  if constexpr (std::floating_point<From> && std::integral<To>) {
    constexpr From kLimit = From{2} * (uint64_t{1} << (std::numeric_limits<To>::digits - 1));
    const From whole = std::trunc(value);
    const bool fits = whole >= static_cast<From>(std::numeric_limits<To>::min()) && whole < kLimit;
    return static_cast<To>(fits ? whole : 0);
  } else {
    return static_cast<To>(value);
  }
}

/// Converts values, with no regard for which are missing.
Vector convert(const Vector& input, const Type& to) {
  const Type& from = input.type();
  if (from.kind == to.kind) return input.with_type(to);
  if (from.kind == Kind::kFloat16) {
    return convert(map_unary<double, uint16_t>(kDoubleType, input, from_half), to);
  }
  if (to.kind == Kind::kFloat16) {
    return map_unary<uint16_t, double>(to, convert(input, kDoubleType), to_half);
  }
  if (to.kind != Kind::kBool && !from.is_float() && !to.is_float() && from.width() == to.width()) {
    return input.with_type(to);
  }
  return visit_fixed(from, [&]<class From>(From) {
    if (to.kind == Kind::kBool) {
      return map_unary<uint8_t, From>(to, input, [](From value) { return value != 0; });
    }
    return visit_fixed(to, [&]<class To>(To) {
      return map_unary<To, From>(to, input, [](From value) { return convert_value<To>(value); });
    });
  });
}

Vector cast_kernel(Arguments in, const Type& to) {
  const Type& from = in[0].type();
  Vector values = convert(in[0].with_mask({}), to);
  const bool keeps_sentinels =
      from.has_sentinel() && to.has_sentinel() && from.has_ticks() == to.has_ticks();
  return keeps_sentinels ? values : mark_missing(values, missing_flags(in[0]));
}

/// Carries a range through the casts that keep order.
Bounds cast_bounds(std::span<const Bounds> in, ArgumentTypes types, const Type& to) {
  const Type& from = types[0];
  if (from.has_nat() && to.has_nat()) return in[0];
  Bounds bounds = in[0];
  bounds.may_be_missing |= to.has_sentinel() && !from.is_integer();
  if (to.has_nat()) bounds.may_be_missing = true;
  const bool same_bounds =
      from.kind == to.kind || (from.is_float() && to.kind == Kind::kFloat64) ||
      (from.has_ticks() && to.kind == Kind::kInt64) ||
      (from.kind == Kind::kInt64 && to.has_ticks()) ||
      (from.is_integer() && to.is_signed_integer() && from.width() < to.width());
  if (same_bounds || !bounds.range) return bounds;
  if (from.is_integer() && to.kind == Kind::kFloat64) {
    for (Bound* end : {&bounds.range->min, &bounds.range->max}) {
      *end = from.kind == Kind::kUInt64 ? static_cast<double>(std::get<uint64_t>(*end))
                                        : static_cast<double>(std::get<int64_t>(*end));
    }
  } else {
    bounds.range.reset();
  }
  return bounds;
}

}  // namespace

FunctionPtr cast_function() {
  static const FunctionPtr function = std::make_shared<const Function>(Function{
      .name = "cast",
      .result_type = {},
      .kernel = cast_kernel,
      .reads_masks = true,
      .bounds = cast_bounds,
  });
  return function;
}

}  // namespace kote
