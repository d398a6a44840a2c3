#include "column/selection.h"

#include <array>

#include "column/cpu.h"
#include "column/missing.h"

#ifdef KOTE_X86
#include <immintrin.h>
#endif

namespace kote {
namespace {

uint64_t pack_word(const uint8_t* bytes, size_t count) {
  uint64_t word = 0;
  for (size_t i = 0; i < count; ++i) word |= uint64_t{bytes[i] != 0} << i;
  return word;
}

template <class T>
T* compress_word(uint64_t word, const T* in, T* out) {
  for (; word != 0; word &= word - 1) *out++ = in[std::countr_zero(word)];
  return out;
}

/// Spreads the low bits of `bits` over the set bits of `places`.
uint64_t deposit(uint64_t bits, uint64_t places) {
  uint64_t result = 0;
  for (; places != 0; places &= places - 1, bits >>= 1) result |= places & -places & -(bits & 1);
  return result;
}

template <class Deposit>
void deposit_words(const uint64_t* places, size_t num_words, const uint64_t* bits, uint64_t* out,
                   Deposit deposit_one) {
  size_t used = 0;
  for (size_t index = 0; index < num_words; ++index) {
    // The second word may be padding; its bits are then beyond those that are deposited.
    const auto pair = load<__uint128_t>(bits + (used / 64));
    out[index] = deposit_one(static_cast<uint64_t>(pair >> (used % 64)), places[index]);
    used += std::popcount(places[index]);
  }
}

#ifdef KOTE_X86

KOTE_AVX2 void pack_words_avx2(const uint8_t* bytes, size_t num_words, uint64_t* words) {
  const auto* lanes = reinterpret_cast<const __m256i*>(bytes);
  const __m256i zero = _mm256_setzero_si256();
  for (size_t index = 0; index < num_words; ++index, lanes += 2) {
    const uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(lanes), zero));
    const uint32_t high =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(lanes + 1), zero));
    words[index] = ~(low | (uint64_t{high} << 32));
  }
}

struct DepositAvx2 {
  KOTE_AVX2 uint64_t operator()(uint64_t bits, uint64_t places) const {
    return _pdep_u64(bits, places);
  }
};

/// For each choice among eight elements, the indices of the chosen ones, a byte each.
constexpr auto kChosenIndices = [] {
  std::array<uint64_t, 256> table{};
  for (size_t choice = 0; choice < table.size(); ++choice) {
    size_t shift = 0;
    for (uint64_t index = 0; index < 8; ++index) {
      if ((choice >> index & 1) == 0) continue;
      table[choice] |= index << shift;
      shift += 8;
    }
  }
  return table;
}();

/// Moves eight bytes, or eight 32-bit lanes, at a time. Writes past the last chosen value.
template <class T>
KOTE_AVX2 T* compress_word_avx2(uint64_t word, const T* in, T* out) {
  constexpr size_t kStep = sizeof(T) == 8 ? 4 : 8;
  for (size_t row = 0; row < 64; row += kStep, word >>= kStep) {
    const uint32_t chosen = word & ((1U << kStep) - 1);
    const uint32_t lanes = sizeof(T) == 8 ? _pdep_u32(chosen, 0x55) * 3 : chosen;
    const __m128i indices = _mm_loadu_si64(&kChosenIndices[lanes]);
    if constexpr (sizeof(T) == 1) {
      _mm_storeu_si64(out, _mm_shuffle_epi8(_mm_loadu_si64(in + row), indices));
    } else {
      const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + row));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                          _mm256_permutevar8x32_epi32(values, _mm256_cvtepu8_epi32(indices)));
    }
    out += std::popcount(chosen);
  }
  return out;
}

template <class T>
KOTE_AVX2 [[gnu::flatten]] T* compress_words_avx2(const uint64_t* words, size_t num_words,
                                                  const T* in, T* out) {
  for (size_t index = 0; index < num_words; ++index) {
    if (words[index] != 0) out = compress_word_avx2(words[index], in + (index * 64), out);
  }
  return out;
}

/// For each choice among eight elements, how many chosen ones come before each: 0xFF if it is not
/// chosen itself.
constexpr auto kPackedIndices = [] {
  std::array<uint64_t, 256> table{};
  for (uint32_t choice = 0; choice < table.size(); ++choice) {
    for (uint32_t index = 0; index < 8; ++index) {
      const uint64_t before = std::popcount(choice & ((1U << index) - 1));
      table[choice] |= ((choice >> index & 1) != 0 ? before : 0xFF) << (8 * index);
    }
  }
  return table;
}();

template <class T>
KOTE_AVX2 const T* spread_words_avx2(const uint64_t* words, size_t num_words, const T* in, T fill,
                                     T* out) {
  constexpr size_t kStep = 32 / sizeof(T);
  const __m256i fills = sizeof(T) == 8 ? _mm256_set1_epi64x(fill) : _mm256_set1_epi32(fill);
  for (size_t row = 0; row < num_words * 64; row += kStep) {
    const uint32_t chosen = (words[row / 64] >> (row % 64)) & ((1U << kStep) - 1);
    const uint32_t lanes = sizeof(T) == 8 ? _pdep_u32(chosen, 0x55) * 3 : chosen;
    const __m256i indices = _mm256_cvtepi8_epi32(_mm_loadu_si64(&kPackedIndices[lanes]));
    const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in));
    _mm256_storeu_si256(
        reinterpret_cast<__m256i*>(out + row),
        _mm256_blendv_epi8(_mm256_permutevar8x32_epi32(values, indices), fills, indices));
    in += std::popcount(chosen);
  }
  return in;
}

#endif

}  // namespace

Selection Selection::from_bytes(const uint8_t* bytes, size_t size) {
  Selection result(size);
  size_t index = 0;
#ifdef KOTE_X86
  if (cpu_level() >= CpuLevel::kAvx2) {
    index = size / 64;
    pack_words_avx2(bytes, index, result.words());
  }
#endif
  for (; index < result.num_words(); ++index) {
    result.words()[index] =
        pack_word(bytes + (index * 64), std::min<size_t>(64, size - (index * 64)));
  }
  result.count_ = vectorized(
      [](const uint64_t* words, size_t num_words) {
        size_t count = 0;
        for (size_t i = 0; i < num_words; ++i) count += std::popcount(words[i]);
        return count;
      },
      result.words(), result.num_words());
  return result;
}

Selection Selection::of_present(const Vector& values) {
  return from_bytes(present_flags(values).as(), values.size());
}

Selection Selection::none(size_t size) {
  Selection result(size);
  std::fill_n(result.words(), result.num_words(), 0);
  return result;
}

size_t Selection::begin_row() const {
  size_t index = 0;
  while (words()[index] == 0) ++index;
  return (index * 64) + std::countr_zero(words()[index]);
}

size_t Selection::end_row() const {
  size_t index = num_words() - 1;
  while (words()[index] == 0) --index;
  return (index * 64) + std::bit_width(words()[index]);
}

Selection Selection::then(const Selection& next) const {
  Selection result(size_);
  result.count_ = next.count_;
#ifdef KOTE_X86
  if (cpu_level() >= CpuLevel::kAvx2) {
    detail::run_avx2([](auto... args) { deposit_words(args...); }, words(), num_words(),
                     next.words(), result.words(), DepositAvx2{});
    return result;
  }
#endif
  deposit_words(words(), num_words(), next.words(), result.words(), deposit);
  return result;
}

Buffer Selection::compress(const Buffer& values, size_t width) const {
  Buffer result = Buffer::allocate(count_ * width);
  visit_width(width, [&]<class T>(T) {
    const T* in = values.as<T>();
    T* out = result.as<T>();
    size_t index = 0;
#ifdef KOTE_X86
    if constexpr (sizeof(T) == 1 || sizeof(T) == 4 || sizeof(T) == 8) {
      // With few rows chosen, visiting each is less work than moving whole registers.
      if (cpu_level() >= CpuLevel::kAvx2 && count_ > size_ / 32) {
        index = size_ / 64;
        out = compress_words_avx2(words(), index, in, out);
      }
    }
#endif
    for (; index < num_words(); ++index)
      out = compress_word(words()[index], in + (index * 64), out);
  });
  return result;
}

void Selection::spread(const void* packed, size_t width, const void* fill, void* out) const {
  visit_width(width, [&]<class T>(T) {
    const T* in = static_cast<const T*>(packed);
    T* values = static_cast<T*>(out);
    const T filler = load<T>(fill);
    size_t row = 0;
#ifdef KOTE_X86
    if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
      if (cpu_level() >= CpuLevel::kAvx2) {
        in = spread_words_avx2(words(), size_ / 64, in, filler, values);
        row = size_ / 64 * 64;
      }
    }
#endif
    for (; row < size_; ++row) {
      const size_t is_chosen = (words()[row / 64] >> (row % 64)) & 1;
      values[row] = load<T>(is_chosen != 0 ? in : &filler);
      in += is_chosen;
    }
  });
}

Vector Selection::apply(const Vector& rows) const {
  if (rows.is_constant() || count_ == size_) return rows.slice(0, count_);
  return rows.with_rows(count_, compress(rows.values_buffer(), rows.stored_width()),
                        rows.mask_buffer() ? compress(rows.mask_buffer(), 1) : Buffer());
}

}  // namespace kote
