#include <algorithm>

#include "column/cpu.h"
#include "expr/text/functions.h"
#include "expr/text/unary.h"
#include "expr/text/utf8.h"

#ifdef KOTE_X86
#include <immintrin.h>
#endif

namespace kote::text {
namespace {

size_t length_of(const StringRef& string) {
  if (!string.is_inline()) return count_characters(string.view());
  // Neither so small a size nor the padding looks like a continuation byte.
  return string.size() - count_continuations(string.head()) - count_continuations(string.tail());
}

#ifdef KOTE_X86

/// A bit for each of 32 bytes.
KOTE_AVX2 uint64_t continuation_bits(const char* bytes) {
  const __m256i block = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  return static_cast<uint32_t>(
      _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(-64), block)));
}

KOTE_AVX2 void lengths_avx2(std::span<const StringRef> strings, int64_t* out) {
  constexpr size_t kBlock = 32;
  for (const StringRef& string : strings) {
    if (string.size() < kBlock) {
      *out++ = static_cast<int64_t>(length_of(string));
      continue;
    }
    const char* bytes = string.data();
    const size_t last = string.size() - kBlock;
    int64_t continuations = std::popcount(continuation_bits(bytes));
    // A block that would pass the end overlaps the one before, and only its new bytes count.
    // Taking three at a time spares most strings a branch that depends on their size.
    for (size_t at = 0; at < last;) {
#pragma GCC unroll 3
      for (int block = 0; block < 3; ++block) {
        const size_t step = std::min(kBlock, last - at);
        at += step;
        continuations += std::popcount(continuation_bits(bytes + at) >> (kBlock - step));
      }
    }
    *out++ = static_cast<int64_t>(string.size()) - continuations;
  }
}

#endif

Vector lengths(const Vector& input) {
#ifdef KOTE_X86
  if (cpu_level() >= CpuLevel::kAvx2) {
    Vector result = Vector::allocate(kInt64Type, input.size());
    lengths_avx2(strings_of(input), result.data<int64_t>());
    return result;
  }
#endif
  return map_strings<int64_t>(kInt64Type, input, length_of);
}

}  // namespace

FunctionPtr length() {
  static const auto* function = new FunctionPtr(unary("length", kInt64Type, lengths));
  return *function;
}

}  // namespace kote::text
