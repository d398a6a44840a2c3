#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "column/selection.h"
#include "column/vector.h"
#include "expr/bounds.h"

namespace kote {

struct RowRange {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

struct Field {
  std::string name;
  Type type;
};

/// Reads one column of one part. Belongs to one thread. Rows are counted from the start of the
/// table, and never go back from one call to the next.
class ColumnCursor {
 public:
  /// Bounds that hold up to, but not including, `end_row`.
  struct Zone {
    size_t end_row;
    Bounds bounds;
  };

  virtual ~ColumnCursor() = default;
  /// The rows that `chosen` picks from `rows`, or all of them if it is null. At least one.
  virtual Vector read(RowRange rows, const Selection* chosen) = 0;
  /// Statistics finer than the part's, from `row` on.
  virtual std::optional<Zone> zone_at(size_t /*row*/) { return std::nullopt; }
};

/// What a scan reads. Immutable as far as a plan can tell, and safe for concurrent use.
class Table {
 public:
  virtual ~Table() = default;

  virtual std::string describe() const = 0;
  virtual const std::vector<Field>& fields() const = 0;
  /// Consecutive ranges, none empty, that are cheapest to read whole: Parquet's row groups.
  virtual const std::vector<RowRange>& parts() const = 0;
  /// Whether starting in the middle of a part costs nothing.
  virtual bool is_in_memory() const = 0;
  virtual Bounds bounds(size_t /*part*/, size_t /*field*/) const { return {}; }
  /// Does no work until the cursor is used.
  virtual std::unique_ptr<ColumnCursor> open(size_t part, size_t field,
                                             size_t& bytes_read) const = 0;
  /// Throws if the data is no longer what it was.
  virtual void verify() const {}

  size_t num_rows() const { return parts().empty() ? 0 : parts().back().end; }
};

/// Runs `read`, making sure that it saw one version of `data`, which has a `verify`.
void read_verified(const auto& data, const auto& read) {
  data.verify();
  try {
    read();
  } catch (const SourceError&) {
    data.verify();  // What looks damaged may have been rewritten, which is the better message.
    throw;
  }
  data.verify();
}

using TablePtr = std::shared_ptr<const Table>;

}  // namespace kote
