#pragma once

#include "plan/memory_table.h"

namespace kote::stored {

/// Rows are numbered as in the table that is edited.
struct Edits {
  /// These two ascend, and share no row.
  std::vector<int64_t> deleted;
  std::vector<int64_t> replaced;
  /// For each of `replaced`, its row in `replacements`, which are flat.
  std::vector<int64_t> slots;
  Columns replacements;
};

/// A row that is replaced keeps its place.
TablePtr edited_table(TablePtr base, Edits edits);

}  // namespace kote::stored
