// Hashing of whole rows of keys, for joins and for aggregations of many groups. Keys stay in their
// columns; a table holds row numbers.
#pragma once

#include <span>
#include <vector>

#include "column/key_index.h"
#include "column/vector.h"
#include "plan/table.h"

namespace kote {

/// Flat columns of equal length. Two missing values are equal.
using Keys = std::span<const Vector>;

/// A uint64_t for each row. The top bits choose a partition, and the low half a slot.
Buffer hash_rows(Keys keys);

inline size_t partition_of(uint64_t hash, size_t num_partitions) {
  return ((hash >> 32) * num_partitions) >> 32;
}

struct HashedRow {
  uint32_t hash;
  uint32_t row;
};

/// Rows ordered by partition, and otherwise as they were.
class PartitionedRows {
 public:
  PartitionedRows() = default;
  /// The rows are numbered from `first_row`.
  PartitionedRows(Keys keys, size_t first_row, size_t num_partitions);

  std::span<const uint32_t> rows() const { return {rows_.as<uint32_t>(), starts_.back()}; }
  std::span<const uint32_t> hashes() const { return {hashes_.as<uint32_t>(), starts_.back()}; }
  RowRange range_of(size_t partition) const { return {starts_[partition], starts_[partition + 1]}; }

 private:
  Buffer rows_;
  Buffer hashes_;
  std::vector<size_t> starts_;
};

/// The distinct keys of one partition, each known by the first row that had it.
///
/// Equal hashes are taken for equal keys at first, and then checked a column at a time. The few
/// rows that fail the check are looked up again, slowly.
class RowTable {
 public:
  RowTable() = default;
  /// `slots` has room for `capacity_for(rows)`, and outlives this.
  RowTable(HashedRow* slots, size_t rows);
  static size_t capacity_for(size_t rows) { return (2 * rows) + 1; }

  /// Sets `firsts[i]` to the first row inserted with the keys of `rows[i]`. These keys may also be
  /// encoded.
  void insert(Keys keys, std::span<const uint32_t> rows, const uint32_t* hashes, uint32_t* firsts);

  /// For each row of `probe`, the first row with its keys, or kNoId. `tables` are the partitions of
  /// `keys`.
  static void find(std::span<const RowTable> tables, Keys keys, Keys probe, uint32_t* found);

 private:
  HashedRow* home_of(uint32_t hash) const { return slots_ + ((uint64_t{hash} * capacity_) >> 32); }
  HashedRow* after(HashedRow* slot) const {
    return slot + 1 == slots_ + capacity_ ? slots_ : slot + 1;
  }
  /// The first slot from home that is empty, or has this hash and a row that `accepts`.
  template <class Accepts>
  HashedRow* seek(uint32_t hash, Accepts accepts) const;

  HashedRow* slots_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace kote
