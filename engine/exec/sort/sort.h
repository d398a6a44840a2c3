#pragma once

#include "exec/sort/sort_words.h"
#include "plan/memory_table.h"

namespace kote {

/// What a sort takes besides its rows: entries, as many again, and the order.
inline constexpr size_t kSortBytesPerRow = (2 * sizeof(SortEntry)) + sizeof(int64_t);

/// The int64 row numbers that sort `num_rows` rows by `keys`, of any encoding. Stable.
Vector sort_order(std::vector<SortColumn> keys, size_t num_rows, Run& run);

/// Each of `columns` at `rows`, in parallel.
Columns gather_columns(std::vector<Vector> columns, std::span<const int64_t> rows, Run& run);

/// `rows` holds the values of `keys`, then the columns to return in that order.
Columns sort_rows(Columns rows, std::span<const SortKey> keys, Run& run);

}  // namespace kote
