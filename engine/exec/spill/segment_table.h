#pragma once

#include "exec/spill/segment.h"
#include "plan/held_rows.h"

namespace kote {

/// The rows of some segments, in turn.
class SegmentTable final : public Table {
 public:
  SegmentTable(std::vector<Field> fields, std::vector<Segment> segments, SpillSpacePtr space);

  /// What all its rows take in memory.
  size_t weight() const { return weight_; }
  /// At least one row.
  Vector read(size_t field, RowRange rows) const;
  /// The same, in as many pieces as there are segments under it.
  void read_pieces(size_t field, RowRange rows, std::vector<Vector>& pieces) const;

  std::string describe() const override { return "spilled rows"; }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return false; }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override;

 private:
  std::vector<Field> fields_;
  std::vector<Segment> segments_;
  /// One past each segment's last row.
  std::vector<size_t> ends_;
  std::vector<RowRange> parts_;
  size_t weight_ = 0;
  SpillSpacePtr space_;
};

using SegmentTablePtr = std::shared_ptr<const SegmentTable>;

/// Every row and field of `table`.
SpilledRows all_of_table(TablePtr table);

/// `rows`, then the columns of `added`, which has as many.
SpilledRows with_columns(SpilledRows rows, const SegmentTablePtr& added);
/// `rows` and one more column, which counts them from `first`.
SpilledRows with_row_numbers(SpilledRows rows, int64_t first);

}  // namespace kote
