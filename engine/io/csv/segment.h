// One column of one chunk, in as few bytes as allow reading any row at once.
#pragma once

#include <span>

#include "column/memory_budget.h"
#include "column/vector.h"

namespace kote::csv {

/// A buffer that counts against the budget however small it is.
struct KeptBytes {
  KeptBytes() = default;
  explicit KeptBytes(size_t size)
      : reservation(size < Buffer::kCountedSize ? size : 0), buffer(Buffer::allocate(size)) {}

  Reservation reservation;
  Buffer buffer;
};

/// Numbers as their distance from the least, in 1, 2, 4 or 8 bytes. Floats with few decimals are
/// integers divided by a power of ten, which gives back the very same floats.
class PackedNumbers {
 public:
  PackedNumbers() = default;
  /// Each stands for itself times `factor`. `missing` is a mask, or null. Both may be overwritten.
  static PackedNumbers of_integers(std::span<int64_t> values, const uint8_t* missing,
                                   int64_t factor = 1);
  /// `bits` are those of doubles.
  static PackedNumbers of_floats(std::span<int64_t> bits, const uint8_t* missing);

  size_t size() const { return size_; }
  bool has_missing() const { return has_hole_; }

  /// Writes `fill` for a missing value. T is int64_t, double or uint32_t.
  template <class T>
  void unpack(size_t offset, size_t count, T fill, T* out) const;
  void unpack_mask(size_t offset, size_t count, uint8_t* out) const;

  void prefetch(size_t row) const { __builtin_prefetch(bytes_.buffer.as() + (row * width_)); }
  bool is_missing(size_t row) const { return has_hole_ && stored(row) == hole_; }
  template <class T>
  T value(size_t row) const {
    const auto integer = static_cast<int64_t>(base_ + stored(row));
    if constexpr (std::is_floating_point_v<T>) {
      return is_bits_ ? std::bit_cast<T>(integer) : static_cast<T>(integer) / divisor_;
    } else {
      return static_cast<T>(static_cast<uint64_t>(integer) * factor_);
    }
  }

 private:
  uint64_t stored(size_t row) const {
    return load<uint64_t>(bytes_.buffer.as() + (row * width_)) &
           (UINT64_MAX >> (64 - (8 * width_)));
  }

  KeptBytes bytes_;
  size_t size_ = 0;
  size_t width_ = 1;
  uint64_t base_ = 0;
  /// What is stored for a missing value.
  uint64_t hole_ = 0;
  bool has_hole_ = false;
  bool is_bits_ = false;
  uint64_t factor_ = 1;
  double divisor_ = 1;
};

/// Numbers, codes into a dictionary, or else strings end to end.
struct Segment {
  /// In a string's end.
  static constexpr uint32_t kMissingBit = uint32_t{1} << 31;

  size_t size = 0;
  PackedNumbers numbers;
  /// 0, then where each string ends in `text`.
  KeptBytes ends;
  KeptBytes text;

  bool has_strings() const { return static_cast<bool>(ends.buffer); }
  StringRef string(size_t row, uint8_t& is_missing) const {
    const uint32_t* at = ends.buffer.as<uint32_t>() + row;
    const uint32_t begin = at[0] & ~kMissingBit;
    is_missing = at[1] >> 31;
    return StringRef::from_padded(text.buffer.as<char>() + begin, (at[1] & ~kMissingBit) - begin);
  }
};

}  // namespace kote::csv
