#pragma once

#include "column/vector.h"

namespace kote {

/// Divides int64 values by one positive constant, rounding down, without a division instruction.
class Divisor {
 public:
  explicit Divisor(int64_t divisor);

  int64_t quotient(int64_t value) const {
    const int64_t sign = value >> 63;  // For a negative x, floor(x / d) is ~(~x / d).
    const auto product = __uint128_t{static_cast<uint64_t>(value ^ sign)} * multiplier_;
    return static_cast<int64_t>(product >> multiplier_shift_) ^ sign;
  }
  /// Flat int64 vectors from a flat one. A mask is ignored, and NaT gives any value.
  Vector quotients(const Vector& values) const;
  Vector remainders(const Vector& values) const;

 private:
  int64_t divisor_;
  int multiplier_shift_;
  uint64_t multiplier_;
};

}  // namespace kote
