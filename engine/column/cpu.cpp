#include "column/cpu.h"

#include <atomic>

#include "column/error.h"

namespace kote {

CpuLevel best_cpu_level() noexcept {
#ifdef KOTE_X86
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) {
    return CpuLevel::kBaseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? CpuLevel::kAvx512 : CpuLevel::kAvx2;
#else
  return CpuLevel::kBaseline;
#endif
}

namespace {
std::atomic<CpuLevel> chosen_level{best_cpu_level()};
}

CpuLevel cpu_level() { return chosen_level.load(std::memory_order_relaxed); }

void set_cpu_level(CpuLevel level) {
  if (level > best_cpu_level()) fail("this processor lacks the requested instructions");
  chosen_level.store(level, std::memory_order_relaxed);
}

}  // namespace kote
