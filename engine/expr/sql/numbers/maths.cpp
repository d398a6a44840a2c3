#include <bit>
#include <cmath>
#include <numbers>

#include "expr/kernels/map.h"
#include "expr/sql/scalar.h"

namespace kote::sql {
namespace {

template <double (*function)(double)>
Vector map_doubles(Arguments in, const Signature& types) {
  Vector result = Vector::allocate(types.result.engine, in[0].size());
  std::transform(in[0].data<double>(), in[0].data<double>() + in[0].size(), result.data<double>(),
                 function);
  return result;
}

double log_gamma(double value) {
  int sign = 0;
  return lgamma_r(value, &sign);  // std::lgamma writes to a global.
}

/// As std::round, in a form that vectorises.
double round_half_away(double value) {
  return std::trunc(value + std::copysign(0.49999999999999994, value));
}

template <class Round>
Vector round_doubles(Arguments in, const Type& type, Round round) {
  if (in.size() == 1) return map_unary<double, double>(type, in[0], round);
  const auto to_digits = [round](double value, int32_t digits, double factor) {
    const double rounded =
        digits < 0 ? round(value / factor) * factor : round(value * factor) / factor;
    if (std::isfinite(rounded)) return rounded;
    return digits < 0 ? 0.0 : value;
  };
  const auto factor_of = [](int32_t digits) { return std::pow(10.0, std::fabs(digits)); };
  if (in[1].is_flat()) {
    return map_values(type, in, [&](double value, int32_t digits) {
      return to_digits(value, digits, factor_of(digits));
    });
  }
  const int32_t digits = *in[1].data<int32_t>();
  return map_unary<double, double>(type, in[0], [=, factor = factor_of(digits)](double value) {
    return to_digits(value, digits, factor);
  });
}

enum class Direction : uint8_t { kNearest, kToZero, kDown, kUp };

template <class T>
T divide_towards(Direction direction, T value, T divisor) {
  if (direction == Direction::kNearest) return divide_rounding(value, divisor);
  const T rest = value % divisor;
  return (value / divisor) + (direction == Direction::kUp && rest > 0 ? 1 : 0) -
         (direction == Direction::kDown && rest < 0 ? 1 : 0);
}

/// The second argument is how many digits to keep after the point.
template <Direction direction>
Vector round_exact(Arguments in, const Signature& types) {
  const Buffer wides = unpack_wides(in[0]);
  const RowReader<int32_t> kept(in[1]);
  const ExactRange range(types.result);
  const int scale = types.arguments[0].scale;
  RowWriter writer(types.result.engine, in);
  writer.fill([&](size_t row) -> Wide {
    Wide value = wides.as<Wide>()[row];
    const int64_t dropped = int64_t{scale} - kept[row];
    if (dropped <= 0) return value;
    if (dropped > kMaxDigits) return 0;
    const auto narrow = static_cast<int64_t>(value);
    value = narrow == value && dropped <= kMaxNarrowDigits
                ? divide_towards(direction, narrow, static_cast<int64_t>(kPowersOfTen[dropped]))
                : divide_towards(direction, value, kPowersOfTen[dropped]);
    const Wide factor = kPowersOfTen[dropped - scale + types.result.scale];
    if (__builtin_mul_overflow(value, factor, &value) || !range.holds(value)) {
      fail<RangeError>("Overflow in rounding a ", types.result.name);
    }
    return value;
  });
  return writer.finish();
}

Vector greatest_common_divisors(Arguments in, const Signature& types) {
  const ExactRange range(types.result);
  return map_values(types.result.engine, in, [&](Wide a, Wide b) {
    while (b != 0) a = std::exchange(b, b == -1 ? 0 : a % b);
    if (a == range.min) fail<RangeError>("Overflow in a greatest common divisor");
    return a < 0 ? -a : a;
  });
}

/// SplitMix64, whose n-th output needs no earlier one.
uint64_t random_word(uint64_t seed, uint64_t position) {
  uint64_t word = seed + ((position + 1) * 0x9E3779B97F4A7C15);
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
  return word ^ (word >> 31);
}

}  // namespace

void add_maths(ScalarTable& table) {
  table.add("exp", kTotal, map_doubles<std::exp>);
  table.add("ln", kTotal, map_doubles<std::log>);
  table.add("log2", kTotal, map_doubles<std::log2>);
  table.add("log10", kTotal, map_doubles<std::log10>);
  table.add("cbrt", kTotal, map_doubles<std::cbrt>);
  table.add("sin", kTotal, map_doubles<std::sin>);
  table.add("cos", kTotal, map_doubles<std::cos>);
  table.add("tan", kTotal, map_doubles<std::tan>);
  table.add("asin", kTotal, map_doubles<std::asin>);
  table.add("acos", kTotal, map_doubles<std::acos>);
  table.add("atan", kTotal, map_doubles<std::atan>);
  table.add("sinh", kTotal, map_doubles<std::sinh>);
  table.add("cosh", kTotal, map_doubles<std::cosh>);
  table.add("tanh", kTotal, map_doubles<std::tanh>);
  table.add("asinh", kTotal, map_doubles<std::asinh>);
  table.add("acosh", kTotal, map_doubles<std::acosh>);
  table.add("atanh", kTotal, map_doubles<std::atanh>);
  table.add("gamma", kTotal, map_doubles<std::tgamma>);
  table.add("lgamma", kTotal, map_doubles<log_gamma>);
  table.add_rows("atan2", kTotal, [](double y, double x) { return std::atan2(y, x); });
  table.add_rows("float_mod", kTotal, [](double a, double b) { return std::fmod(a, b); });
  table.add_rows("nextafter", kTotal,
                 [](double from, double to) { return std::nextafter(from, to); });
  table.add_rows("signbit", kTotal, [](double value) { return std::signbit(value); });

  table.add("round", kTotal, [](Arguments in, const Signature& types) {
    return round_doubles(in, types.result.engine, [](double x) { return round_half_away(x); });
  });
  table.add("trunc", kTotal, [](Arguments in, const Signature& types) {
    return round_doubles(in, types.result.engine, [](double x) { return std::trunc(x); });
  });
  table.add("floor", kTotal, [](Arguments in, const Signature& types) {
    return map_unary<double, double>(types.result.engine, in[0],
                                     [](double x) { return std::floor(x); });
  });
  table.add("ceil", kTotal, [](Arguments in, const Signature& types) {
    return map_unary<double, double>(types.result.engine, in[0],
                                     [](double x) { return std::ceil(x); });
  });
  table.add("exact_round", kFails, round_exact<Direction::kNearest>);
  table.add("exact_trunc", kTotal, round_exact<Direction::kToZero>);
  table.add("exact_floor", kTotal, round_exact<Direction::kDown>);
  table.add("exact_ceil", kTotal, round_exact<Direction::kUp>);

  table.add("gcd", kFails, greatest_common_divisors);
  table.add_rows("factorial", kFails, [](int32_t count) {
    Wide product = 1;
    for (int32_t factor = count; factor != 0; --factor) {
      if (factor < 0 || __builtin_mul_overflow(product, factor, &product)) {
        fail<RangeError>("No HUGEINT is the factorial of ", count);
      }
    }
    return product;
  });
  table.add_rows("bit_count", kTotal, [](Wide value) {
    return static_cast<int8_t>(std::popcount(static_cast<uint64_t>(value)) +
                               std::popcount(static_cast<uint64_t>(value >> 64)));
  });

  table.add_rows("random", kTotal, [](uint64_t row, uint64_t seed) {
    return static_cast<double>(random_word(seed, row) >> 11) * 0x1p-53;
  });
  table.add_rows("uuid", kTotal, [](std::string& out, uint64_t row, uint64_t seed) {
    const std::array words{random_word(seed, 2 * row), random_word(seed, (2 * row) + 1)};
    out.assign(reinterpret_cast<const char*>(words.data()), sizeof(words));
    out[6] = static_cast<char>((out[6] & 0x0F) | 0x40);  // Version 4.
    out[8] = static_cast<char>((out[8] & 0x3F) | 0x80);
  });
}

}  // namespace kote::sql
