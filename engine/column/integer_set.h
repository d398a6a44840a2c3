#pragma once

#include <optional>
#include <span>

#include "column/vector.h"

namespace kote {

/// A set of int64 that lie close together, as a bit for each value in their range.
class IntegerSet {
 public:
  /// These two add nothing, and give false, if the range would grow past `max_bytes` of bits.
  bool try_add(std::span<const int64_t> values, size_t max_bytes);
  bool try_merge(const IntegerSet& other, size_t max_bytes);

  /// In order. Nothing if there are more than `most`.
  std::optional<Vector> values(size_t most) const;
  /// Whether each value of a flat vector is in the set; never for a missing one.
  Vector contains(const Vector& values) const;

 private:
  /// Word `n` has the bits of the values from `64 * n`. `end` is past the last word.
  bool try_cover(int64_t first, int64_t end, size_t max_bytes);
  std::span<uint64_t> words() const {
    return {words_.as<uint64_t>(), static_cast<size_t>(end_ - first_)};
  }

  int64_t first_ = 0;
  int64_t end_ = 0;
  /// One more word follows, which stays 0 and stands for every value outside.
  Buffer words_ = Buffer::zeroed(sizeof(uint64_t));
};

}  // namespace kote
