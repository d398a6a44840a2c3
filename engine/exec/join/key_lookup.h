#pragma once

#include <memory>
#include <vector>

#include "column/value_index.h"
#include "exec/join/key_bitmap.h"
#include "exec/row_table.h"
#include "exec/run.h"
#include "plan/memory_table.h"

namespace kote {

/// Drops the rows in which any of the first `num_keys` columns, which are flat, is missing.
void drop_missing_keys(Columns& rows, size_t num_keys);

/// Finds a right row by its keys. One integer key indexes an array if it is dense, and a bitmap if
/// it is not too sparse. Any other goes to a hash table, which is partitioned for several keys or
/// many rows. Immutable, and so safe for concurrent use.
class KeyLookup {
 public:
  /// `keys` are flat, and there is at least one.
  KeyLookup(std::vector<Vector> keys, Run& run);

  bool has_duplicates() const { return has_duplicates_; }
  /// For each row of flat `probe`, a right row with its keys, always the same one; or kNoId.
  void find(Keys probe, uint32_t* found) const;
  /// Of the first key.
  const std::optional<KeyRange>& key_range() const { return key_range_; }
  const std::shared_ptr<const KeyBitmap>& bitmap() const { return bitmap_; }

 private:
  void fill_direct(Run& run);
  void fill_ranked(Run& run);
  void fill_numbered();
  void fill_hashed(Run& run);
  void find_ranked(const Vector& key, uint32_t* found) const;

  std::vector<Vector> keys_;
  bool has_duplicates_ = false;
  std::optional<KeyRange> key_range_;

  /// The row of key word `base_ + i` is `direct_[i]`. One more entry, at `span_`, is always kNoId.
  Buffer direct_;
  uint64_t base_ = 0;
  size_t span_ = 0;

  /// With a bitmap, `direct_` has the row of each set bit instead, and this has the number of bits
  /// that are set before each of its words.
  Buffer ranks_;
  std::shared_ptr<const KeyBitmap> bitmap_;

  /// With this, `direct_` has a row for each of its ids instead, unless those are the rows.
  std::optional<ValueIndex> numbered_;

  Buffer slots_;
  std::vector<RowTable> partitions_;
};

}  // namespace kote
