#include "exec/fetch.h"

#include <algorithm>
#include <numeric>

#include "column/concat.h"
#include "column/gather.h"

namespace kote {
namespace {

/// Reads `rows`, which ascend, a batch at a time.
Vector read_rows(ColumnCursor& cursor, Type type, std::span<const size_t> rows, size_t batch_rows) {
  std::vector<Vector> pieces;
  while (!rows.empty()) {
    const size_t count = std::ranges::lower_bound(rows, rows.front() + batch_rows) - rows.begin();
    const RowRange range{rows.front(), rows[count - 1] + 1};
    const Buffer flags = Buffer::zeroed(range.size());
    for (const size_t row : rows.first(count)) flags.as()[row - range.begin] = 1;
    const Selection chosen = Selection::from_bytes(flags.as(), range.size());
    pieces.push_back(compact(cursor.read(range, &chosen)));
    rows = rows.subspan(count);
  }
  return concat(type, std::move(pieces));
}

}  // namespace

std::vector<Vector> fetch_columns(const Plan& plan, const Vector& positions, Run& run) {
  const Fetch& fetch = *plan.as<Fetch>();
  const Table& table = *fetch.table;
  const Vector flat = flatten(positions);
  const std::span wanted(flat.data<const int64_t>(), flat.size());
  std::vector<size_t> rows(wanted.begin(), wanted.end());
  std::ranges::sort(rows);

  std::vector<std::pair<size_t, std::span<const size_t>>> visits;
  for (auto next = rows.begin(); next != rows.end();) {
    const auto part = std::ranges::upper_bound(table.parts(), *next, {}, &RowRange::end);
    const auto end = std::lower_bound(next, rows.end(), part->end);
    visits.emplace_back(part - table.parts().begin(), std::span(next, end));
    next = end;
  }

  std::vector pieces(fetch.columns.size(), std::vector<Vector>(visits.size()));
  read_verified(table, [&] {
    run.parallel_for(pieces.size() * visits.size(), [&](size_t task) {
      const auto& [column, field] = fetch.columns[task / visits.size()];
      const auto& [part, part_rows] = visits[task % visits.size()];
      size_t bytes_read = 0;
      pieces[task / visits.size()][task % visits.size()] = read_rows(
          *table.open(part, field, bytes_read), column->type, part_rows, run.settings().batch_rows);
      run.count_bytes(bytes_read);
    });
  });

  std::vector<int64_t> places;
  places.reserve(wanted.size());
  for (const size_t row : wanted)
    places.push_back(std::ranges::lower_bound(rows, row) - rows.begin());
  std::vector<Vector> columns;
  columns.reserve(pieces.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    columns.push_back(gather(concat(fetch.columns[i].column->type, std::move(pieces[i])), places));
  }
  return columns;
}

}  // namespace kote
