#include "expr/text/needle.h"

#include <algorithm>

#include "column/cpu.h"
#include "expr/text/utf8.h"

#ifdef KOTE_X86
#include <immintrin.h>
#endif

namespace kote::text {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
/// Strings at most this far apart are searched as one: a Parquet page has a length between them.
constexpr size_t kMaxGap = sizeof(uint32_t);

#ifdef KOTE_X86

constexpr size_t kSearchBlock = 32;

KOTE_AVX2 __m256i bytes_equal(const char* bytes, __m256i wanted) {
  return _mm256_cmpeq_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes)), wanted);
}

/// `text` has room for a match at each place of a block.
KOTE_AVX2 size_t find_avx2(std::string_view text, size_t from, std::string_view needle,
                           size_t probe) {
  const __m256i early = _mm256_set1_epi8(needle[probe]);
  const __m256i late = _mm256_set1_epi8(needle.back());
  const char* early_bytes = text.data() + probe;
  const char* late_bytes = text.data() + needle.size() - 1;
  const size_t last_block = text.size() - needle.size() + 1 - kSearchBlock;
  for (size_t at = from;; at += kSearchBlock) {
    const size_t block = std::min(at, last_block);
    const __m256i both = _mm256_and_si256(bytes_equal(early_bytes + block, early),
                                          bytes_equal(late_bytes + block, late));
    // The last block overlaps the one before, so it drops the places that are already passed.
    uint64_t places = uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(both))} >> (at - block);
    for (; places != 0; places &= places - 1) {
      const size_t place = at + std::countr_zero(places);
      if (std::memcmp(text.data() + place, needle.data(), needle.size()) == 0) return place;
    }
    if (at >= last_block) return kNotFound;
  }
}

#endif

uintptr_t end_address(const StringRef& long_string) {
  return long_string.tail() + long_string.size();
}

}  // namespace

Needle::Needle(std::string bytes) : bytes_(std::move(bytes)) {
  while (probe_ + 2 < bytes_.size() && is_continuation(bytes_[probe_ + 1])) ++probe_;
}

size_t Needle::find(std::string_view text, size_t from) const {
  if (text.size() - from < size()) return kNotFound;
#ifdef KOTE_X86
  if (size() > 0 && text.size() >= size() + kSearchBlock && cpu_level() >= CpuLevel::kAvx2) {
    return find_avx2(text, from, bytes_, probe_);
  }
#endif
  return text.find(bytes_, from);
}

Buffer Needle::find_in_each(std::span<const StringRef> strings) const {
  Buffer found = Buffer::allocate(strings.size());
  std::memset(found.as(), bytes_.empty() ? 1 : 0, strings.size());
  if (bytes_.empty()) return found;
  bool has_inline = false;
  for (size_t row = 0; row < strings.size();) {
    const size_t first = row++;
    if (strings[first].is_inline()) {
      has_inline = true;
      continue;
    }
    while (row < strings.size() && !strings[row].is_inline() &&
           strings[row].tail() - end_address(strings[row - 1]) <= kMaxGap) {
      ++row;
    }
    mark_adjacent(strings.subspan(first, row - first), found.as() + first);
  }
  if (has_inline && size() <= StringRef::kInline) mark_inline(strings, found.as());
  return found;
}

/// Short strings lie within their references, so those are searched as one text.
void Needle::mark_inline(std::span<const StringRef> strings, uint8_t* found) const {
  constexpr size_t kTextOffset = sizeof(StringRef) - StringRef::kInline;
  const std::string_view all(reinterpret_cast<const char*>(strings.data()), strings.size_bytes());
  for (size_t at = find(all); at != kNotFound;) {
    const size_t row = at / sizeof(StringRef);
    const size_t start = (row * sizeof(StringRef)) + kTextOffset;
    if (at < start) {
      at = find(all, start);
      continue;
    }
    if (strings[row].is_inline() && at + size() <= start + strings[row].size()) found[row] = 1;
    at = find(all, start + StringRef::kInline);
  }
}

void Needle::mark_adjacent(std::span<const StringRef> strings, uint8_t* found) const {
  const uintptr_t base = strings.front().tail();
  const std::string_view all(strings.front().data(), end_address(strings.back()) - base);
  size_t row = 0;
  for (size_t at = find(all); at != kNotFound;) {
    while (end_address(strings[row]) - base <= at) ++row;
    const size_t start = strings[row].tail() - base;
    const size_t end = start + strings[row].size();
    if (at >= start && at + size() <= end) found[row] = 1;
    at = find(all, at < start ? start : end);
  }
}

}  // namespace kote::text
