// Tables that another system holds, such as a database. Nothing reads one directly: once a plan is
// optimised, each scan of one asks for just what it needs, and then scans the answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace kote {

struct ForeignRequest {
  std::vector<TableColumn> columns;
  /// Means nothing if the table's size is a guess.
  RowRange rows;
  /// The plan drops the rows where one of these is not true, so the answer may leave them out.
  std::vector<ExprPtr> terms = {};
  /// The plan uses only so many of the rows that pass all `terms`.
  std::optional<size_t> limit = {};
  bool needs_row_numbers = false;
  /// If false, only the answer's `description` is wanted.
  bool reads = true;
};

struct ForeignAnswer {
  std::string description;
  size_t num_rows = 0;
  /// Whether these are all the table's rows, whatever was asked for.
  bool is_whole = false;
  /// One for each of the request's columns; then the row numbers, if needed and not `is_whole`.
  std::vector<ArrayPtr> arrays = {};
};

class ForeignTable : public Table {
 public:
  virtual ForeignAnswer answer(const ForeignRequest& request) const = 0;

  /// An answer is, and is read in one piece: no rule should fetch more of it later.
  bool is_in_memory() const final { return true; }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const final;
};

/// A scan whose number of rows is not known: the table's serves only as an estimate.
Plan scan_of_unknown_size(TablePtr table);

/// An optimised plan, with an answer in place of each foreign table. Unless it `reads`, it is good
/// only to explain.
Plan with_foreign_answers(const Plan& optimized, bool reads);

}  // namespace kote
