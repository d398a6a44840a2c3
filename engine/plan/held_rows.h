#pragma once

#include <span>
#include <variant>
#include <vector>

#include "plan/memory_table.h"

namespace kote {

/// Rows that an operator has left on disk. Column i is the table's `fields[i]`.
struct SpilledRows {
  TablePtr table;
  std::vector<size_t> fields;
  RowRange rows;
};

/// Rows that have been computed: whole columns, unless they did not fit the budget.
using HeldRows = std::variant<Columns, SpilledRows>;

/// The same rows, with the columns at `places`.
HeldRows columns_at(const HeldRows& rows, std::span<const size_t> places);

}  // namespace kote
