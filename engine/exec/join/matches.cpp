#include "exec/join/matches.h"

#include <array>
#include <numeric>

#include "column/stopping.h"

namespace kote {

Matches::Matches(const KeyLookup& lookup, Keys keys, Run& run)
    : num_rows_(keys.front().size()),
      num_keys_(num_rows_),
      starts_(Buffer::zeroed((num_rows_ + 2) * sizeof(uint32_t))),
      rows_(Buffer::of<uint32_t>(num_rows_)) {
  const Buffer buffer = Buffer::of<uint32_t>(num_rows_);
  const std::span keys_by_row(buffer.as<uint32_t>(), num_rows_);
  run.parallel_for_rows(num_rows_, [&](RowRange rows) {
    std::vector<Vector> slices;
    for (const Vector& key : keys) slices.push_back(key.slice(rows.begin, rows.size()));
    lookup.find(slices, &keys_by_row[rows.begin]);
  });
  // Each key's end is the place of its next row, until it has them all.
  const std::span ends(starts_.as<uint32_t>() + 2, num_rows_);
  for_each_stoppably(
      0, num_rows_, [&](size_t row) { most_ = std::max<size_t>(most_, ++ends[keys_by_row[row]]); });
  for (uint32_t start = 0; uint32_t& end : ends) start += std::exchange(end, start);
  for_each_stoppably(0, num_rows_, [&](size_t row) {
    rows_.as<uint32_t>()[ends[keys_by_row[row]]++] = static_cast<uint32_t>(row);
  });
}

Matches::Matches(size_t num_rows)
    : num_rows_(num_rows), num_keys_(1), most_(num_rows), rows_(Buffer::of<uint32_t>(num_rows)) {
  const std::array<uint32_t, 3> starts{0, 0, static_cast<uint32_t>(num_rows)};
  starts_ = Buffer::copy_of(starts.data(), sizeof(starts));
  std::iota(rows_.as<uint32_t>(), rows_.as<uint32_t>() + num_rows, 0);
}

Matches Matches::by_range(Buffer rows) const {
  Matches reordered = *this;
  reordered.starts_ = {};
  reordered.rows_ = std::move(rows);
  return reordered;
}

}  // namespace kote
