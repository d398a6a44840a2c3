#pragma once

#include <bit>
#include <cstdint>

#include "column/vector.h"

namespace kote {

/// A choice of rows from a batch, one bit a row.
class Selection {
 public:
  /// Chooses the rows whose byte is not zero.
  static Selection from_bytes(const uint8_t* bytes, size_t size);
  /// Chooses the rows of a flat vector that are not missing.
  static Selection of_present(const Vector& values);
  static Selection none(size_t size);

  size_t size() const { return size_; }
  size_t count() const { return count_; }
  /// The first chosen row, and one past the last. At least one must be chosen.
  size_t begin_row() const;
  size_t end_row() const;

  /// The rows that remain after `next` has chosen among the rows chosen here.
  Selection then(const Selection& next) const;

  /// The chosen rows of `rows`, in the same encoding.
  Vector apply(const Vector& rows) const;

  /// The reverse: writes the `width`-byte values of `packed`, which is padded, to the chosen rows
  /// of `out`, and `fill` to the others.
  void spread(const void* packed, size_t width, const void* fill, void* out) const;

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t index = 0; index < num_words(); ++index) {
      for (uint64_t word = words()[index]; word != 0; word &= word - 1) {
        visit((index * 64) + std::countr_zero(word));
      }
    }
  }

 private:
  explicit Selection(size_t size) : size_(size), words_(Buffer::of<uint64_t>(num_words())) {}

  size_t num_words() const { return (size_ + 63) / 64; }
  uint64_t* words() const { return words_.as<uint64_t>(); }
  Buffer compress(const Buffer& values, size_t width) const;

  size_t size_;
  size_t count_ = 0;
  /// Bits past `size_` are zero.
  Buffer words_;
};

/// The rows that `chosen` picks, or all of them if it is null.
inline Vector only_chosen(Vector rows, const Selection* chosen) {
  if (chosen == nullptr) return rows;
  return chosen->apply(rows);
}

}  // namespace kote
