#pragma once

#include <cstdint>

#include "column/type.h"

namespace kote {

inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosPerDay = kSecondsPerDay * kNanosPerSecond;

constexpr int64_t nanos_per_tick(TimeUnit unit) {
  switch (unit) {
    case TimeUnit::kSecond: return kNanosPerSecond;
    case TimeUnit::kMilli: return 1'000'000;
    case TimeUnit::kMicro: return 1'000;
    default: return 1;
  }
}

constexpr int64_t ticks_per_second(TimeUnit unit) { return kNanosPerSecond / nanos_per_tick(unit); }

// A time before 1970 belongs to the day that began before it. `divisor` is positive.

template <class T>
constexpr T floor_divide(T value, T divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

template <class T>
constexpr T floor_modulo(T value, T divisor) {
  return (value % divisor) + (value % divisor < 0 ? divisor : 0);
}

}  // namespace kote
