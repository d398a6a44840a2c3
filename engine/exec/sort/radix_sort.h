#pragma once

#include "exec/sort/sort_words.h"

namespace kote {

/// The int64 row numbers that put `num_rows` rows in order. Ties stay in row order.
Vector radix_sort(const SortWords& words, size_t num_rows, Run& run);

}  // namespace kote
