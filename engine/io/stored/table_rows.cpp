#include "io/stored/table_rows.h"

#include <algorithm>

#include "column/concat.h"
#include "column/gather.h"

namespace kote::stored {
namespace {

constexpr size_t kReadRows = 8192;

Columns read_in_part(const Table& table, size_t part, RowRange rows, const Selection* chosen) {
  Columns batch{.num_rows = chosen != nullptr ? chosen->count() : rows.size()};
  size_t bytes_read = 0;
  for (size_t field = 0; field < table.fields().size(); ++field)
    batch.vectors.push_back(table.open(part, field, bytes_read)->read(rows, chosen));
  return batch;
}

}  // namespace

Columns read_rows_at(const Table& table, std::span<const int64_t> positions) {
  Columns all{.num_rows = positions.size()};
  std::vector<std::vector<Vector>> pieces(table.fields().size());
  while (!positions.empty()) {
    const auto first = static_cast<size_t>(positions.front());
    const auto part = std::ranges::upper_bound(table.parts(), first, {}, &RowRange::end);
    if (part == table.parts().end()) fail("the table has no row ", first);
    const auto end = static_cast<int64_t>(std::min(first + kReadRows, part->end));
    const size_t count = std::ranges::lower_bound(positions, end) - positions.begin();
    const RowRange rows{first, static_cast<size_t>(positions[count - 1]) + 1};
    const Buffer flags = Buffer::zeroed(rows.size());
    for (const int64_t row : positions.first(count)) flags.as()[row - first] = 1;
    const Selection chosen = Selection::from_bytes(flags.as(), rows.size());
    const Columns batch = read_in_part(table, part - table.parts().begin(), rows, &chosen);
    for (size_t i = 0; i < pieces.size(); ++i) pieces[i].push_back(flatten(batch.vectors[i]));
    positions = positions.subspan(count);
  }
  for (size_t i = 0; i < pieces.size(); ++i)
    all.vectors.push_back(concat(table.fields()[i].type, std::move(pieces[i])));
  return all;
}

void read_batches(const Table& table, const std::function<void(const Columns&)>& take) {
  for (size_t part = 0; part < table.parts().size(); ++part) {
    const RowRange rows = table.parts()[part];
    for (size_t row = rows.begin; row < rows.end; row += kReadRows)
      take(read_in_part(table, part, {row, std::min(row + kReadRows, rows.end)}, nullptr));
  }
}

}  // namespace kote::stored
