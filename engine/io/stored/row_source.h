#pragma once

#include <map>
#include <span>

#include "column/growing_array.h"
#include "plan/table.h"

namespace kote::stored {

/// Keys to look for. One that holds a NULL equals no other.
struct KeyProbe {
  /// `keys` are flat, one for each of `key_fields`.
  KeyProbe(std::vector<size_t> key_fields, std::span<const Vector> keys);

  std::vector<size_t> fields;
  /// Distinct.
  std::vector<uint32_t> hashes;
  /// Of the first field.
  Bounds bounds;
};

/// Rows that never change, though more may follow. For one thread at a time; its tables are not.
class RowSource {
 public:
  virtual ~RowSource() = default;
  virtual size_t size() const = 0;
  /// At least the first `num_rows` exist.
  virtual TablePtr table(size_t num_rows) const = 0;

  /// Every row that has one of the keys, and seldom another. The first call that statistics do not
  /// answer hashes all the rows, and keeps 12 to 16 bytes for each.
  std::vector<int64_t> rows_like(const KeyProbe& probe);

 private:
  /// Chains, since rows that were replaced or deleted may share a key in any number.
  struct KeyIndex {
    struct Link {
      uint32_t hash;
      uint32_t earlier;
    };
    void add_rows(const Table& table, std::span<const size_t> fields);
    void link(size_t row);

    std::optional<Bounds> bounds;
    GrowingArray<Link> links;
    /// The last row in each slot.
    Buffer lasts;
    size_t num_slots = 0;
    size_t num_linked = 0;
  };

  std::map<std::vector<size_t>, KeyIndex> indexes_;
};

std::shared_ptr<RowSource> fixed_source(TablePtr table);

}  // namespace kote::stored
