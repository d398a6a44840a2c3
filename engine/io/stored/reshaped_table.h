#pragma once

#include <variant>
#include <vector>

#include "plan/table.h"

namespace kote::stored {

/// A field of another table, or the constant of every row.
using ColumnOrigin = std::variant<size_t, Vector>;

/// The rows of `base`, with a column for each of `origins`.
TablePtr reshaped_table(TablePtr base, std::vector<ColumnOrigin> origins);

}  // namespace kote::stored
