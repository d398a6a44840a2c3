#pragma once

#include <optional>
#include <span>
#include <vector>

#include "column/value_index.h"
#include "exec/aggregate/sole_texts.h"

namespace kote {

/// Numbers the distinct combinations of one or more keys, in order of first appearance.
///
/// Each key is numbered on its own, so it keeps the structure that suits it. The numbers are then
/// packed in pairs, which for keys of few values again fit a direct array. A key that follows from
/// those before it, as a name does from an id, splits no group, and that only has to be checked.
class GroupIndex {
 public:
  explicit GroupIndex(std::span<const Type> key_types);

  void insert(std::span<const Vector> keys, uint32_t* groups);
  size_t size() const { return size_by(columns_.size()); }
  /// Each key's value by group.
  std::vector<Vector> keys() const;

 private:
  /// Numbers `group so far << bits | next key's id`.
  struct PairIndex {
    WordIndex words;
    int bits = 0;
    /// The next key's id by group so far, for as long as each has only one. `words` is then empty.
    std::optional<GrowingArray<uint32_t>> sole_ids{std::in_place};
    /// For as long as this serves, it stands for `sole_ids`, and the next key is in no index.
    std::optional<SoleTexts> sole_texts;

    size_t size() const {
      if (sole_texts) return sole_texts->size();
      return sole_ids ? sole_ids->size() : words.size();
    }
    /// Turns `sole_texts` into `sole_ids`.
    void number_texts(ValueIndex& next_key);
    uint64_t word_of(uint32_t group) const;
    /// Adds the new ones of `num_groups`, unless the next key splits some group.
    bool try_follow(std::span<const uint32_t> groups, const uint32_t* ids, size_t num_groups);
    /// Puts all groups in `words`.
    void repack(int new_bits);
  };

  /// How many groups the first keys make.
  size_t size_by(size_t num_keys) const {
    return num_keys == 1 ? columns_.front().size() : pairs_[num_keys - 2].size();
  }

  std::vector<ValueIndex> columns_;
  std::vector<PairIndex> pairs_;
};

}  // namespace kote
