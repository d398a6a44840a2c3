// The one place that chooses vector instructions. Everything is compiled for the baseline;
// `vectorized` compiles a loop once more for each higher level and picks one at run time.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#define KOTE_X86 1
#define KOTE_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt,lzcnt")]]
#define KOTE_AVX512 [[gnu::target("avx2,bmi,bmi2,popcnt,lzcnt,avx512f,avx512bw,avx512dq,avx512vl")]]
#endif

namespace kote {

enum class CpuLevel : uint8_t { kBaseline, kAvx2, kAvx512 };

CpuLevel best_cpu_level() noexcept;
CpuLevel cpu_level();
/// Forces a level, which the processor must have.
void set_cpu_level(CpuLevel level);

#ifdef KOTE_X86
namespace detail {

template <class Loop, class... Args>
KOTE_AVX2 [[gnu::flatten]] auto run_avx2(Loop loop, Args... args) {
  return loop(args...);
}

template <class Loop, class... Args>
KOTE_AVX512 [[gnu::flatten]] auto run_avx512(Loop loop, Args... args) {
  return loop(args...);
}

}  // namespace detail
#endif

/// Runs `loop(args...)`. Pass pointers as arguments: a byte store may alias a lambda's captures,
/// which stops the compiler from vectorising.
template <class Loop, class... Args>
auto vectorized(Loop loop, Args... args) {
#ifdef KOTE_X86
  const CpuLevel level = cpu_level();
  if (level == CpuLevel::kAvx512) return detail::run_avx512(loop, args...);
  if (level == CpuLevel::kAvx2) return detail::run_avx2(loop, args...);
#endif
  return loop(args...);
}

}  // namespace kote
