#pragma once

#include <memory>
#include <vector>

#include "exec/row_table.h"
#include "exec/run.h"

namespace kote {

/// Finds a right row by its keys: in a direct array if there is one dense key, and otherwise in a
/// partitioned hash table. Immutable, and so safe for concurrent use.
class KeyLookup {
 public:
  /// `keys` are flat, and there is at least one.
  KeyLookup(std::vector<Vector> keys, Run& run);

  bool has_duplicates() const { return has_duplicates_; }
  /// For each row of flat `probe`, a right row with its keys, always the same one; or kNoId.
  void find(Keys probe, uint32_t* found) const;
  /// The least and greatest value of the first key, if it is an integer or a time and never
  /// missing.
  const std::optional<Vector>& key_range() const { return key_range_; }

 private:
  void find_key_range(Run& run);
  void fill_direct(size_t span, Run& run);
  void fill_hashed(Run& run);

  std::vector<Vector> keys_;
  bool has_duplicates_ = false;
  std::optional<Vector> key_range_;

  /// The row of key word `base_ + i` is `direct_[i]`. One more entry, at `span_`, is always kNoId.
  Buffer direct_;
  uint64_t base_ = 0;
  size_t span_ = 0;

  Buffer slots_;
  std::vector<RowTable> partitions_;
};

}  // namespace kote
