#pragma once

#include <span>

#include "plan/table.h"

namespace kote {

/// A table that can tell more of a part than its bounds, and that can fetch one ahead of its use.
class IndexedTable : public Table {
 public:
  using Fields = std::span<const size_t>;

  /// Which indexes a scan may ask for.
  struct IndexUse {
    /// It will read these, perhaps only some of their rows.
    Fields read;
    /// It may ask for the `zones` of these.
    Fields zoned = {};
    /// It may ask whether these `may_hold_any`.
    Fields probed = {};
  };

  /// The value of every row, if the part does not store the field.
  virtual std::optional<Vector> constant(size_t part, size_t field) const = 0;
  /// False if a Bloom filter shows that none of `values` occurs. One that would cost more to read
  /// than it could save of `read` is not asked.
  virtual bool may_hold_any(size_t part, size_t field, std::span<const Bound> values,
                            Fields read) const = 0;
  /// Bounds for each page in turn, up to the part's last row. Empty if there is no index.
  virtual std::vector<ColumnCursor::Zone> zones(size_t part, size_t field) const = 0;

  /// Whether any part is worth expecting.
  virtual bool is_remote() const = 0;
  virtual size_t stored_size(size_t part, Fields fields) const = 0;
  /// These start to fetch what will be read. It stays for as long as the result is held.
  virtual Owner expect_indexes(std::span<const size_t> parts, const IndexUse& use) const = 0;
  /// `rows` ascend. If they are few, this may first wait for the index of their pages.
  virtual Owner expect_rows(size_t part, Fields fields, std::span<const RowRange> rows) const = 0;
};

}  // namespace kote
