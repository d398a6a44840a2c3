#pragma once

#include <functional>
#include <span>

#include "plan/memory_table.h"

namespace kote::stored {

/// Reads the rows at `positions`, which ascend. Strings stay where they are.
Columns read_rows_at(const Table& table, std::span<const int64_t> positions);
/// Reads all the rows, a batch at a time.
void read_batches(const Table& table, const std::function<void(const Columns&)>& take);

}  // namespace kote::stored
