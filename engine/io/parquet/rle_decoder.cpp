#include "io/parquet/rle_decoder.h"

#include <algorithm>

#include "column/cpu.h"
#include "io/bitmap.h"
#include "io/parquet/chunk.h"
#include "io/parquet/varint.h"

#ifdef KOTE_X86
#include <immintrin.h>
#endif

namespace kote {
namespace {

#ifdef KOTE_X86

/// A value and the bits before it in its first byte must fit a 32-bit lane.
constexpr unsigned kMaxVectorWidth = 25;

/// Eight values take `width` bytes. Each half of a register loads the bytes of four of them; a
/// shuffle gives each lane the four bytes that hold its value, and a shift and a mask the value.
struct UnpackPattern {
  std::array<uint8_t, 32> bytes;
  std::array<uint32_t, 8> shifts;
};

constexpr auto kUnpackPatterns = [] {
  std::array<UnpackPattern, kMaxVectorWidth + 1> patterns{};
  for (unsigned width = 1; width <= kMaxVectorWidth; ++width) {
    for (unsigned lane = 0; lane < 8; ++lane) {
      const unsigned first_byte = (lane * width / 8) - (lane < 4 ? 0 : width / 2);
      for (unsigned byte = 0; byte < 4; ++byte)
        patterns[width].bytes[(4 * lane) + byte] = first_byte + byte;
      patterns[width].shifts[lane] = lane * width % 8;
    }
  }
  return patterns;
}();

/// Rounds `count` up to a multiple of eight, and returns the largest of those values.
KOTE_AVX2 uint32_t unpack_avx2(const uint8_t* in, unsigned width, uint32_t* out, size_t count) {
  const UnpackPattern& pattern = kUnpackPatterns[width];
  const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&pattern.bytes));
  const __m256i shifts = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&pattern.shifts));
  const __m256i mask = _mm256_set1_epi32(static_cast<int>((1U << width) - 1));
  __m256i largest = _mm256_setzero_si256();
#pragma GCC unroll 2
  for (size_t i = 0; i < count; i += 8, in += width) {
    const __m256i halves = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(in + (width / 2)),
                                               reinterpret_cast<const __m128i*>(in));
    const __m256i lanes = _mm256_srlv_epi32(_mm256_shuffle_epi8(halves, bytes), shifts);
    const __m256i values = _mm256_and_si256(lanes, mask);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i), values);
    largest = _mm256_max_epu32(largest, values);
  }
  __m128i half =
      _mm_max_epu32(_mm256_castsi256_si128(largest), _mm256_extracti128_si256(largest, 1));
  half = _mm_max_epu32(half, _mm_unpackhi_epi64(half, half));
  return std::max<uint32_t>(_mm_cvtsi128_si32(half), _mm_extract_epi32(half, 1));
}

#endif

}  // namespace

RleDecoder::RleDecoder(std::span<const uint8_t> bytes, unsigned bit_width)
    : rest_(bytes), bit_width_(bit_width) {
  if (bit_width > 32) fail<DamagedPage>("a page claims values of ", bit_width, " bits");
}

void RleDecoder::next_run() {
  const std::optional<uint64_t> header = take_varint(rest_, 32);
  if (!header) fail<DamagedPage>("a page has fewer values than its header says");
  run_position_ = 0;
  run_length_ = *header >> 1;
  packed_ = nullptr;
  repeated_ = 0;
  size_t num_bytes = (bit_width_ + 7) / 8;
  if ((*header & 1) == 0) {
    if (num_bytes > rest_.size()) fail<DamagedPage>("a page ends within a value");
    std::memcpy(&repeated_, rest_.data(), num_bytes);
  } else if (bit_width_ == 0) {
    run_length_ *= 8;
  } else {
    // Some writers leave out the unused end of the last run.
    num_bytes = std::min(run_length_ * bit_width_, rest_.size());
    run_length_ = num_bytes == rest_.size() ? num_bytes * 8 / bit_width_ : run_length_ * 8;
    packed_ = rest_.data();
  }
  rest_ = rest_.subspan(num_bytes);
}

template <class Visit>
void RleDecoder::for_each_run(size_t count, Visit visit) {
  for (size_t done = 0; done < count;) {
    while (run_position_ == run_length_) next_run();
    const size_t length = std::min(count - done, run_length_ - run_position_);
    visit(done, length);
    run_position_ += length;
    done += length;
  }
}

uint32_t RleDecoder::packed_at(size_t index) const {
  const size_t bit = index * bit_width_;
  return (load<uint64_t>(packed_ + (bit / 8)) >> (bit % 8)) & ((uint64_t{1} << bit_width_) - 1);
}

uint32_t RleDecoder::unpack(uint32_t* out, size_t count) const {
  uint32_t largest = 0;
  size_t num_alone = count;
#ifdef KOTE_X86
  if (bit_width_ <= kMaxVectorWidth && cpu_level() >= CpuLevel::kAvx2) {
    num_alone = std::min(count, -run_position_ % 8);
    largest = unpack_avx2(packed_ + ((run_position_ + num_alone) / 8 * bit_width_), bit_width_,
                          out + num_alone, count - num_alone);
  }
#endif
  for (size_t i = 0; i < num_alone; ++i) {
    out[i] = packed_at(run_position_ + i);
    largest = std::max(largest, out[i]);
  }
  return largest;
}

void RleDecoder::read_codes(uint32_t* out, size_t count, uint32_t num_entries) {
  uint32_t largest = 0;
  for_each_run(count, [&](size_t done, size_t length) {
    if (packed_ == nullptr) std::fill_n(out + done, length, repeated_);
    largest = std::max(largest, packed_ != nullptr ? unpack(out + done, length) : repeated_);
  });
  // What only pads a run may be anything, so look again before blaming the page.
  if (largest < num_entries) return;
  for (const uint32_t code : std::span(out, count)) {
    if (code >= num_entries)
      fail<DamagedPage>("a page refers to entry ", code, " of a dictionary of ", num_entries);
  }
}

void RleDecoder::read_flags(uint8_t* out, size_t count) {
  for_each_run(count, [&](size_t done, size_t length) {
    if (packed_ != nullptr) return unpack_bits(packed_, run_position_, length, false, out + done);
    if (repeated_ > 1) fail<DamagedPage>("a page has a flag that is neither 0 nor 1");
    std::memset(out + done, static_cast<int>(repeated_), length);
  });
}

void RleDecoder::skip(size_t count) {
  for_each_run(count, [](size_t, size_t) {});
}

bool RleDecoder::starts_with_run(uint32_t value, size_t count) {
  if (run_position_ == run_length_) next_run();
  return packed_ == nullptr && repeated_ == value && run_length_ - run_position_ >= count;
}

}  // namespace kote
