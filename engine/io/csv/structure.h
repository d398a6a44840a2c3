// Finds the delimiters and line ends that lie outside quotes, 64 bytes at a time, a bit a byte.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "column/cpu.h"
#include "io/csv/dialect.h"

#ifdef KOTE_X86
#include <immintrin.h>
#endif

namespace kote::csv {

inline constexpr size_t kWordBytes = 64;

class PortableBytes {
 public:
  explicit PortableBytes(const char* text) { std::memcpy(parts_.data(), text, kWordBytes); }

  uint64_t equal_to(char byte) const {
    return collect([&](uint64_t part) { return zeros(part ^ (kOnes * uint8_t(byte))); });
  }
  /// NUL, or not ASCII.
  uint64_t unusual() const {
    return collect([](uint64_t part) { return zeros(part) | (part & ~kLowBits); });
  }

 private:
  static constexpr uint64_t kOnes = 0x0101010101010101;
  static constexpr uint64_t kLowBits = 0x7F * kOnes;

  static uint64_t zeros(uint64_t part) {
    return ~(((part & kLowBits) + kLowBits) | part | kLowBits);
  }
  template <class TopBits>
  uint64_t collect(TopBits top_bits) const {
    uint64_t bits = 0;
    for (size_t i = 0; i < parts_.size(); ++i)
      bits |= (top_bits(parts_[i]) * 0x0002040810204081 >> 56) << (8 * i);
    return bits;
  }

  std::array<uint64_t, 8> parts_;
};

#ifdef KOTE_X86
class Avx2Bytes {
 public:
  KOTE_AVX2 explicit Avx2Bytes(const char* text)
      : low_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(text))),
        high_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(text) + 1)) {}

  KOTE_AVX2 uint64_t equal_to(char byte) const {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return collect(_mm256_cmpeq_epi8(low_, wanted), _mm256_cmpeq_epi8(high_, wanted));
  }
  KOTE_AVX2 uint64_t unusual() const {
    const __m256i one = _mm256_set1_epi8(1);
    return collect(_mm256_cmpgt_epi8(one, low_), _mm256_cmpgt_epi8(one, high_));
  }

 private:
  KOTE_AVX2 static uint64_t collect(__m256i low, __m256i high) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(low)) |
           (uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(high))} << 32);
  }

  __m256i low_;
  __m256i high_;
};
#endif

/// Runs `loop.operator()<Bytes>()` with the fastest kind of `Bytes`.
template <class Loop>
void with_best_bytes(Loop loop) {
#ifdef KOTE_X86
  if (cpu_level() != CpuLevel::kBaseline)
    return detail::run_avx2([&] { loop.template operator()<Avx2Bytes>(); });
#endif
  loop.template operator()<PortableBytes>();
}

struct Marks {
  uint64_t delimiters = 0;
  /// Of CRLF, only the LF.
  uint64_t line_ends = 0;
  uint64_t quotes = 0;
  /// Where taking off a field's first and last byte is not enough to unquote it.
  uint64_t untidy = 0;
  uint64_t unusual = 0;
};

/// Starts at the start of a record.
class StructureScanner {
 public:
  explicit StructureScanner(const Dialect& dialect) : dialect_(dialect) {}

  bool is_in_quotes() const { return inside_ != 0; }

  /// Marks the next word. One byte more must be readable.
  template <class Bytes>
  Marks next(const char* text) {
    const Bytes bytes(text);
    const uint64_t feeds = bytes.equal_to('\n');
    const uint64_t returns = bytes.equal_to('\r');
    const uint64_t before_feeds = (feeds >> 1) | (uint64_t{text[kWordBytes] == '\n'} << 63);
    Marks marks{.delimiters = bytes.equal_to(dialect_.delimiter),
                .line_ends = feeds | (returns & ~before_feeds),
                .unusual = bytes.unusual()};
    if (!dialect_.quote) return marks;

    const uint64_t breaks = marks.delimiters | feeds | returns;
    uint64_t starts = (breaks << 1) | at_field_start_;
    at_field_start_ = breaks >> 63;
    if (dialect_.skips_leading_spaces) {
      // Adding a bit to a run of spaces carries it to the byte after them.
      const uint64_t spaces = bytes.equal_to(' ');
      uint64_t carried = 0;
      at_field_start_ |= __builtin_add_overflow(starts & spaces, spaces, &carried) ? 1 : 0;
      starts |= carried & ~spaces;
    }
    marks.quotes = bytes.equal_to(*dialect_.quote);
    if (dialect_.escape) {
      marks.untidy = escaped_by(bytes.equal_to(*dialect_.escape));
      marks.quotes &= ~marks.untidy;
    }
    if ((marks.quotes | inside_ | after_closing_) != 0) hide_quoted(marks, starts, breaks);
    return marks;
  }

 private:
  /// Each bit becomes the parity of the bits up to it.
  static uint64_t running_parity(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

  uint64_t escaped_by(uint64_t escapes) {
    uint64_t escaped = is_escaped_;
    is_escaped_ = 0;
    for (escapes &= ~escaped; escapes != 0;) {
      const uint64_t first = escapes & -escapes;
      escaped |= first << 1;
      is_escaped_ = first >> 63;
      escapes &= ~(first | (first << 1));
    }
    return escaped;
  }

  void hide_quoted(Marks& marks, uint64_t starts, uint64_t breaks) {
    uint64_t inside = 0;
    while (true) {
      inside = running_parity(marks.quotes) ^ inside_;
      // A quote that would open in the middle of a field is text. The first one is sure to be.
      const uint64_t stray =
          marks.quotes & inside & ~(starts | (marks.quotes << 1) | after_closing_);
      if (stray == 0) break;
      marks.quotes ^= stray & -stray;
    }
    const uint64_t closing = marks.quotes & ~inside;
    marks.untidy |= ((closing << 1) | after_closing_) & ~breaks;
    marks.delimiters &= ~inside;
    marks.line_ends &= ~inside;
    after_closing_ = closing >> 63;
    inside_ = 0 - (inside >> 63);
  }

  Dialect dialect_;
  /// All ones or all zeros.
  uint64_t inside_ = 0;
  // These are 1 or 0, and speak of the next word's first byte.
  uint64_t at_field_start_ = 1;
  uint64_t after_closing_ = 0;
  uint64_t is_escaped_ = 0;
};

/// The bits of a word that lie within the `size` bytes that are left.
inline uint64_t first_bits(size_t size) {
  return size >= kWordBytes ? ~uint64_t{0} : (uint64_t{1} << size) - 1;
}

}  // namespace kote::csv
