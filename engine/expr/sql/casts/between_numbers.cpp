#include <cmath>

#include "column/cpu.h"
#include "expr/kernels/families.h"
#include "expr/sql/casts/casts.h"
#include "expr/sql/rows.h"

namespace kote::sql {
namespace {

/// As C converts.
Vector converted_plainly(Vector values, const Type& to) {
  return values.type() == to ? values : cast_function()->apply({&values, 1}, to);
}

bool fits_int64(const SqlType& type) {
  return !type.is_wide() && type.engine.kind != Kind::kUInt64;
}

/// Adds digits after the point, or none. Nothing unless every row fits, masked or not.
std::optional<Vector> scaled_up_at_once(const Vector& narrow, int digits, const SqlType& to) {
  const ExactRange range(to);
  const auto factor = static_cast<int64_t>(kPowersOfTen[digits]);
  const Vector scaled = Vector::allocate(kInt64Type, narrow.size());
  const bool all_fit = vectorized(
      [](const int64_t* in, size_t count, int64_t min, int64_t max, uint64_t times,
         uint64_t* __restrict out) {
        uint64_t outside = 0;
        for (size_t i = 0; i < count; ++i) {
          outside |= static_cast<uint64_t>((in[i] < min) | (in[i] > max));
          out[i] = in[i] * times;
        }
        return outside == 0;
      },
      narrow.data<int64_t>(), narrow.size(), static_cast<int64_t>(range.min / factor),
      static_cast<int64_t>(range.max / factor), factor, scaled.data<uint64_t>());
  if (!all_fit) return std::nullopt;
  return converted_plainly(scaled, to.engine).with_mask(narrow.mask_buffer());
}

Vector exact_to_exact(const Vector& values, const SqlType& from, const SqlType& to) {
  const int digits = to.scale - from.scale;
  if (fits_int64(from) && fits_int64(to) && digits >= 0) {
    const Vector narrow = converted_plainly(values, kInt64Type);
    if (std::optional<Vector> scaled = scaled_up_at_once(narrow, digits, to)) return *scaled;
  }
  const Buffer wides = unpack_wides(values);
  const ExactRange range(to);
  const Wide factor = kPowersOfTen[std::abs(digits)];
  RowWriter writer(to.engine, values.size(), values.mask_buffer());
  writer.fill([&](size_t row) -> std::optional<Wide> {
    Wide value = wides.as<Wide>()[row];
    if (digits < 0) value = divide_rounding(value, factor);
    if (digits > 0 && __builtin_mul_overflow(value, factor, &value)) return std::nullopt;
    return range.holds(value) ? std::optional(value) : std::nullopt;
  });
  return writer.finish();
}

Vector exact_to_double(const Vector& values, const SqlType& from) {
  const Type type = kDoubleType.with(Missing::kMask);
  const int scale = from.scale;
  if (from.is_wide()) {
    return map_values(type, values, [=](Wide value) { return decimal_to_double(value, scale); });
  }
  if (scale == 0) return converted_plainly(values, type);
  // Within 2^51 of 0, an integer becomes a double by adding it to the bits of a large one.
  constexpr double kLarge = 0x1.8p52;
  const Vector result = Vector::allocate(type, values.size());
  const bool are_small = vectorized(
      [](const uint64_t* in, size_t count, double divisor, double* __restrict out) {
        uint64_t excess = 0;
        for (size_t i = 0; i < count; ++i) {
          excess |= (in[i] + (uint64_t{1} << 51)) >> 52;
          out[i] =
              (std::bit_cast<double>(in[i] + std::bit_cast<uint64_t>(+kLarge)) - kLarge) / divisor;
        }
        return excess == 0;
      },
      values.data<uint64_t>(), values.size(), static_cast<double>(kPowersOfTen[scale]),
      result.data<double>());
  if (are_small) return result.with_mask(values.mask_buffer());
  return map_values(type, values, [=](int64_t value) { return decimal_to_double(value, scale); });
}

/// Halves go to an even integer, but away from zero in a decimal. A FLOAT keeps its precision
/// when it is scaled, so that 0.1 gains no digits.
Vector double_to_exact(const Vector& values, bool was_float32, const SqlType& to) {
  const ExactRange range(to);
  const auto factor = static_cast<double>(kPowersOfTen[to.scale]);
  const bool is_decimal = to.family == Family::kDecimal;
  return map_values(to.engine, values, [&](double value) -> std::optional<Wide> {
    double whole = is_decimal ? std::round(value * factor) : std::nearbyint(value);
    if (was_float32) whole = static_cast<float>(whole);
    if (std::isnan(whole) || std::fabs(whole) >= 0x1p127) return std::nullopt;
    const Wide exact =
        std::fabs(whole) < 0x1p63 ? static_cast<int64_t>(whole) : static_cast<Wide>(whole);
    return range.holds(exact) ? std::optional(exact) : std::nullopt;
  });
}

}  // namespace

Vector convert_numbers(const Vector& values, const SqlType& from, const SqlType& to) {
  if (to.family == Family::kBoolean) {
    if (!from.is_wide()) return converted_plainly(values, to.engine);
    return map_values(to.engine, values, [](Wide value) { return value != 0; });
  }
  const bool is_from_float = from.family == Family::kFloat;
  if (to.is_exact() && !is_from_float) return exact_to_exact(values, from, to);
  Vector doubles = is_from_float ? converted_plainly(values, kDoubleType.with(Missing::kMask))
                                 : exact_to_double(values, from);
  if (to.is_exact()) return double_to_exact(doubles, from.engine.kind == Kind::kFloat32, to);
  if (to.engine.kind == Kind::kFloat64) return doubles;
  return map_values(to.engine, doubles, [](double value) {
    const auto narrow = static_cast<float>(value);
    return std::isinf(narrow) == std::isinf(value) ? std::optional(narrow) : std::nullopt;
  });
}

}  // namespace kote::sql
