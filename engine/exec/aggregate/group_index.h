#pragma once

#include <span>
#include <vector>

#include "column/value_index.h"

namespace kote {

/// Numbers the distinct combinations of one or more keys, in order of first appearance.
///
/// Each key is numbered on its own, so it keeps the structure that suits it. The numbers are then
/// packed in pairs, which for keys of few values again fit a direct array.
class GroupIndex {
 public:
  explicit GroupIndex(std::span<const Type> key_types);

  void insert(std::span<const Vector> keys, uint32_t* groups);
  size_t size() const {
    return pairs_.empty() ? columns_.front().size() : pairs_.back().words.size();
  }
  /// Each key's value by group.
  std::vector<Vector> keys() const;

 private:
  /// Numbers `group so far << bits | next key's id`.
  struct PairIndex {
    WordIndex words;
    int bits = 0;

    void widen(int new_bits);
  };

  std::vector<ValueIndex> columns_;
  std::vector<PairIndex> pairs_;
};

}  // namespace kote
