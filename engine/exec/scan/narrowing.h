// Reading less of a table that has indexes, and reading it ahead if it is remote.
#pragma once

#include "plan/indexed_table.h"
#include "plan/operators.h"

namespace kote {

struct PartRows {
  size_t part;
  RowRange rows;
};

std::vector<size_t> fields_of(std::span<const TableColumn> columns);

/// `parts` without those in which the scan's hints cannot hold, judging by constants and Bloom
/// filters. Of a remote table, the pages that its indexes rule out go too: a part may then occur
/// several times in a row. A local one's cursors skip them as they read.
std::vector<PartRows> narrowed(std::vector<PartRows> parts, const Scan& scan,
                               const IndexedTable& table);

}  // namespace kote
