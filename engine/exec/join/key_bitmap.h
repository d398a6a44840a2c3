#pragma once

#include <optional>

#include "exec/run.h"

namespace kote {

/// The least and greatest of some integers or times, none of which is missing.
struct KeyRange {
  Vector ends;
  /// The key word of the least, and how far the greatest is from it.
  uint64_t base;
  uint64_t distance;

  /// Nothing for other keys, or none. `key` is flat.
  static std::optional<KeyRange> of(const Vector& key, Run& run);
};

/// A bit for each value in a range of keys. Immutable, and so safe for concurrent use.
class KeyBitmap {
 public:
  /// Whether it would be no larger than a hash table, or else fit in cache.
  static bool suits(const KeyRange& range, size_t num_keys);
  KeyBitmap(const Vector& key, const KeyRange& range, Run& run);

  /// The bit of a key word. All outside the range share one, which is never set.
  static uint64_t place_of(uint64_t word, uint64_t base, uint64_t span) {
    return std::min(word - base, span);
  }
  uint64_t base() const { return base_; }
  uint64_t span() const { return span_; }
  std::span<const uint32_t> bits() const { return {bits_.as<uint32_t>(), (span_ / 32) + 1}; }

  /// A byte for each row of flat `probe`, which is 1 if its value is a key.
  Buffer contains(const Vector& probe) const;

 private:
  uint64_t base_;
  uint64_t span_;
  Buffer bits_;
};

}  // namespace kote
