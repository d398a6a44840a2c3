#include "expr/time/divisor.h"

#include <bit>
#include <cmath>

#include "expr/kernels/map.h"
#include "expr/time/ticks.h"

namespace kote {
namespace {

/// Vector units cannot multiply 64-bit integers in full, but doubles are exact enough once the
/// powers of two are shifted out, and units of time have many. False if a value is still too wide.
bool divide_as_doubles(const int64_t* in, int64_t* __restrict out, size_t count, int twos,
                       double reciprocal) {
  constexpr int kExactBits = 50;
  // An integer added to this lies in its low bits: a conversion that AVX2 has no instruction for.
  constexpr double kBias = 0x1.8p52;
  constexpr auto kBiasBits = std::bit_cast<int64_t>(kBias);
  uint64_t widest = 0;
  for (size_t i = 0; i < count; ++i) {
    const int64_t value = in[i] == kNaT ? 0 : in[i];
    const int64_t sign = value < 0 ? -1 : 0;
    const uint64_t reduced = static_cast<uint64_t>(value ^ sign) >> twos;
    widest |= reduced;
    const double dividend = std::bit_cast<double>(reduced | kBiasBits) - kBias;
    // The half keeps the product further from an integer than its rounding error.
    const double whole = std::floor((dividend + 0.5) * reciprocal);
    out[i] = wrapping_add(std::bit_cast<int64_t>(whole + kBias), -kBiasBits) ^ sign;
  }
  return widest >> kExactBits == 0;
}

}  // namespace

Divisor::Divisor(int64_t divisor)
    : divisor_(divisor),
      multiplier_shift_(63 + static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)))),
      multiplier_((((__uint128_t{1} << multiplier_shift_) - 1) / divisor) + 1) {}

Vector Divisor::quotients(const Vector& values) const {
  Vector result = Vector::allocate(kInt64Type, values.size());
  const auto* in = values.data<int64_t>();
  auto* out = result.data<int64_t>();
  const int twos = std::countr_zero(static_cast<uint64_t>(divisor_));
  const double reciprocal = 1 / static_cast<double>(divisor_ >> twos);
  const auto loop = [](auto... arguments) { return divide_as_doubles(arguments...); };
  if (!vectorized(loop, in, out, values.size(), twos, reciprocal)) {
    std::transform(in, in + values.size(), out, [*this](int64_t value) { return quotient(value); });
  }
  return result;
}

Vector Divisor::remainders(const Vector& values) const {
  return map_binary<int64_t, int64_t>(kInt64Type, values, quotients(values),
                                      [negated = -divisor_](int64_t value, int64_t quotient) {
                                        return wrapping_add(value, wrapping_mul(quotient, negated));
                                      });
}

}  // namespace kote
