#include "exec/scan/fetch.h"

#include <algorithm>
#include <numeric>

#include "column/concat.h"
#include "column/gather.h"
#include "exec/scan/read_ahead.h"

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

/// A part, and the rows that are wanted of it.
using Visit = std::pair<size_t, std::span<const size_t>>;

/// Each visit is a morsel for each of the columns.
std::unique_ptr<ReadAhead> read_ahead_of(const Fetch& fetch, std::span<const Visit> visits,
                                         Owner& indexes, const Run& run) {
  auto table = std::dynamic_pointer_cast<const IndexedTable>(fetch.table);
  if (!table || !table->is_remote()) return nullptr;
  std::vector<size_t> parts;
  std::vector<PartRows> morsels;
  for (const auto& [part, rows] : visits) {
    parts.push_back(part);
    morsels.insert(morsels.end(), fetch.columns.size(), {part, {rows.front(), rows.back() + 1}});
  }
  std::vector<size_t> fields = fields_of(fetch.columns);
  indexes = table->expect_indexes(parts, {.read = fields});
  return std::make_unique<ReadAhead>(std::move(table), std::move(fields), morsels, run);
}

}  // namespace

std::vector<Vector> fetch_columns(const Plan& plan, const Vector& positions, Run& run) {
  const Fetch& fetch = *plan.as<Fetch>();
  const Table& table = *fetch.table;
  const Vector flat = flatten(positions);
  const std::span wanted(flat.data<const int64_t>(), flat.size());
  std::vector<size_t> rows(wanted.begin(), wanted.end());
  std::ranges::sort(rows);

  std::vector<Visit> visits;
  for (auto next = rows.begin(); next != rows.end();) {
    const auto part = std::ranges::upper_bound(table.parts(), *next, {}, &RowRange::end);
    const auto end = std::lower_bound(next, rows.end(), part->end);
    visits.emplace_back(part - table.parts().begin(), std::span(next, end));
    next = end;
  }

  std::vector pieces(fetch.columns.size(), std::vector<Vector>(visits.size()));
  Owner indexes;
  const auto read_ahead = read_ahead_of(fetch, visits, indexes, run);
  read_verified(table, [&] {
    run.parallel_for(pieces.size() * visits.size(), [&](size_t task) {
      const auto& [column, field] = fetch.columns[task % pieces.size()];
      const auto& [part, part_rows] = visits[task / pieces.size()];
      const Owner bytes =
          read_ahead ? read_ahead->enter(task, [](size_t) { return false; }) : nullptr;
      size_t bytes_read = 0;
      pieces[task % pieces.size()][task / pieces.size()] = read_rows(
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
