#include "exec/sort/sort.h"

#include <algorithm>

#include "column/gather.h"
#include "exec/sort/radix_sort.h"

namespace kote {
namespace {

/// Strings in a dictionary are sorted once, and rows then by the rank of their entry.
Vector ranks_of(const Vector& encoded, Run& run) {
  const Vector& entries = encoded.entries();
  const Vector order = sort_order({{entries, {}}}, entries.size(), run);
  const Vector ranks = Vector::allocate(Type{Kind::kUInt32}, entries.size());
  const auto* text = entries.data<StringRef>();
  const auto* rows = order.data<int64_t>();
  uint32_t rank = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && text[rows[i]] != text[rows[i - 1]]) ++rank;
    ranks.data<uint32_t>()[rows[i]] = rank;
  }
  const auto dictionary = std::make_shared<const Vector>(ranks.with_mask(entries.mask_buffer()));
  return encoded.with_entries(dictionary);
}

/// Whether the first key alone shows that no row moves, as is usual for times and serial numbers.
bool is_in_order(const Vector& first, const SortOrder& order, bool allows_ties) {
  const Type& type = first.type();
  if (!first.is_flat() || first.mask() != nullptr || order.descending) return false;
  if (type.kind != Kind::kInt64 && !type.has_ticks()) return false;
  const std::span values(first.data<int64_t>(), first.size());
  // NaT is the least of all ticks, so among rising ones it can only be first.
  if (values.empty() || first.is_missing(0)) return false;
  return allows_ties ? std::ranges::is_sorted(values)
                     : std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

}  // namespace

Vector sort_order(std::vector<SortColumn> keys, size_t num_rows, Run& run) {
  for (SortColumn& key : keys) {
    const Vector& values = key.values;
    const bool is_worth_ranking =
        values.is_encoded() && values.type().is_string() && values.entries().size() < num_rows;
    key.values = flatten(is_worth_ranking ? ranks_of(values, run) : values);
  }
  return radix_sort(SortWords(keys, run), num_rows, run);
}

Columns gather_columns(std::vector<Vector> columns, std::span<const int64_t> rows, Run& run) {
  for (Vector& column : columns) {
    if (column.is_constant()) {
      column = column.slice(0, rows.size());
      continue;
    }
    const size_t width = column.stored_width();
    const Buffer values = Buffer::allocate(rows.size() * width);
    const Buffer mask = column.mask() != nullptr ? Buffer::allocate(rows.size()) : Buffer();
    run.parallel_for_rows(rows.size(), [&](RowRange range) {
      const auto part = rows.subspan(range.begin, range.size());
      gather_into(column.data<void>(), width, part, values.as() + (range.begin * width));
      if (mask) gather_into(column.mask(), 1, part, mask.as() + range.begin);
    });
    column = column.with_rows(rows.size(), values, mask);
  }
  return {rows.size(), std::move(columns)};
}

Columns sort_rows(Columns rows, std::span<const SortKey> keys, Run& run) {
  std::vector<SortColumn> columns;
  for (const SortKey& key : keys)
    columns.push_back({std::move(rows.vectors[columns.size()]), key.order});
  rows.vectors.erase(rows.vectors.begin(), rows.vectors.begin() + std::ssize(keys));
  if (!keys.empty() && is_in_order(columns.front().values, keys.front().order, keys.size() == 1))
    return rows;
  const Vector order = sort_order(std::move(columns), rows.num_rows, run);
  return gather_columns(std::move(rows.vectors), {order.data<int64_t>(), rows.num_rows}, run);
}

}  // namespace kote
