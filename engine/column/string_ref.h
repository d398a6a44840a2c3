#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "column/buffer.h"
#include "column/error.h"

namespace kote {

static_assert(std::endian::native == std::endian::little);

/// UTF-8 text as a fixed-width value, so that strings move like numbers do.
///
///   up to 12 bytes:  | size:4 | text, padded with zeros:12 |
///   longer:          | size:4 | first bytes:4 | pointer:8  |
///
/// Whatever holds a longer one must also keep its text alive.
class StringRef {
 public:
  static constexpr size_t kInline = 12;
  /// How many bytes `from_padded` reads, however short the text.
  static constexpr size_t kOverread = 12;

  StringRef() = default;

  explicit StringRef(std::string_view text) : head_(text.size()), tail_(0) {
    if (text.size() > kInline) {
      *this = from_padded(text.data(), text.size());
    } else if (!text.empty()) {
      std::memcpy(reinterpret_cast<char*>(this) + 4, text.data(), text.size());
    }
  }

  /// The same without a branch or a call, where `kOverread` bytes are readable at `text`.
  static StringRef from_padded(const char* text, size_t size) {
    const Masks& masks = kMasks[std::min(size, kInline)];
    StringRef result;
    result.head_ = size | ((uint64_t{load<uint32_t>(text)} << 32) & masks.head);
    const uint64_t rest = load<uint64_t>(text + 4) & masks.tail;
    result.tail_ = size > kInline ? reinterpret_cast<uintptr_t>(text) : rest;
    return result;
  }

  size_t size() const { return static_cast<uint32_t>(head_); }
  bool is_inline() const { return size() <= kInline; }
  /// Short text lives in this object, so the pointer is good only as long as the object is.
  const char* data() const {
    return is_inline() ? reinterpret_cast<const char*>(this) + 4
                       : std::bit_cast<const char*>(tail_);
  }
  std::string_view view() const { return {data(), size()}; }
  void prefetch() const { __builtin_prefetch(data()); }
  uint64_t head() const { return head_; }
  uint64_t tail() const { return tail_; }

  friend bool operator==(const StringRef& a, const StringRef& b) {
    if (a.is_inline() || b.is_inline()) return ((a.head_ ^ b.head_) | (a.tail_ ^ b.tail_)) == 0;
    return a.head_ == b.head_ && std::memcmp(a.data(), b.data(), a.size()) == 0;
  }

  /// Byte order, which for UTF-8 is code point order.
  friend bool operator<(const StringRef& a, const StringRef& b) {
    if (a.is_inline() && b.is_inline()) return a.inline_rank() < b.inline_rank();
    if (a.prefix_rank() != b.prefix_rank()) return a.prefix_rank() < b.prefix_rank();
    return a.view() < b.view();
  }
  friend bool operator<=(const StringRef& a, const StringRef& b) { return !(b < a); }

 private:
  struct Masks {
    uint64_t head;
    uint64_t tail;
  };
  static constexpr auto kMasks = [] {
    std::array<Masks, kInline + 1> masks{};
    for (size_t size = 0; size <= kInline; ++size) {
      for (size_t byte = 0; byte < size; ++byte) {
        (byte < 4 ? masks[size].head : masks[size].tail) |= uint64_t{0xFF}
                                                            << (8 * ((byte + 4) % 8));
      }
    }
    return masks;
  }();

  uint32_t prefix_rank() const { return __builtin_bswap32(static_cast<uint32_t>(head_ >> 32)); }
  __uint128_t inline_rank() const {
    return (__uint128_t{prefix_rank()} << 96) | (__uint128_t{__builtin_bswap64(tail_)} << 32) |
           size();
  }

  uint64_t head_;
  uint64_t tail_;
};

/// Throws unless a StringRef can hold so many bytes.
inline void check_string_size(size_t bytes) {
  if (bytes > UINT32_MAX)
    fail<OutOfMemory>("a single string of 4 GiB or more is beyond kote's limit");
}

}  // namespace kote
