#pragma once

#include <span>

#include "exec/join/key_lookup.h"

namespace kote {

/// The right rows of each key, in order. A key is known by the row that KeyLookup finds for it.
class Matches {
 public:
  Matches(const KeyLookup& lookup, Keys keys, Run& run);
  /// One key, known by 0, that all rows have.
  explicit Matches(size_t num_rows);

  /// The same rows in the order of `rows`, with a key for every range of them.
  Matches by_range(Buffer rows) const;
  static int64_t key_of(RowRange range) {
    return static_cast<int64_t>((range.begin << 32) | range.end);
  }

  /// Where a key's rows are in `rows()`. Empty for -1.
  RowRange range_of(int64_t key) const {
    if (!starts_) {
      const auto both = static_cast<size_t>(std::max<int64_t>(key, 0));
      return {both >> 32, both & UINT32_MAX};
    }
    const auto* starts = starts_.as<uint32_t>() + 1;
    return {starts[key], starts[key + 1]};
  }
  std::span<const uint32_t> rows() const { return {rows_.as<uint32_t>(), num_rows_}; }
  size_t most_of_one_key() const { return most_; }
  /// Keys are less than this.
  size_t num_keys() const { return num_keys_; }

 private:
  size_t num_rows_;
  size_t num_keys_;
  size_t most_ = 0;
  /// From key -1 on. Empty if keys are ranges.
  Buffer starts_;
  Buffer rows_;
};

}  // namespace kote
