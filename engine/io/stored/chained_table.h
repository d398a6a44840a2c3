#pragma once

#include <span>
#include <variant>

#include "plan/memory_table.h"

namespace kote::stored {

/// A field of another table, or the constant of every row.
using ColumnOrigin = std::variant<size_t, Vector>;

TablePtr reshaped_table(TablePtr base, std::vector<ColumnOrigin> origins);

/// The rows of each table in turn. All have the types of these fields.
TablePtr chained_table(std::vector<Field> fields, std::vector<TablePtr> tables);

/// Reads the rows at `positions`, which ascend. Strings stay where they are.
Columns read_rows_at(const Table& table, std::span<const int64_t> positions);
/// Reads all the rows, a batch at a time.
void read_batches(const Table& table, const std::function<void(const Columns&)>& take);

}  // namespace kote::stored
