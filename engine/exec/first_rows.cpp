#include "exec/first_rows.h"

#include <algorithm>
#include <numeric>

#include "column/gather.h"
#include "column/memory_budget.h"
#include "exec/collect.h"
#include "exec/row_table.h"

namespace kote {
namespace {

/// With fewer than one repeat in this many leading rows, there are too many keys for the cache.
constexpr size_t kRowsPerRepeat = 8;
constexpr size_t kMaxRowPartitions = 1024;
constexpr size_t kPartitionsPerMorsel = 8;

std::vector<Vector> flat_slices(std::span<const Vector> columns, RowRange rows) {
  std::vector<Vector> slices;
  slices.reserve(columns.size());
  for (const Vector& column : columns)
    slices.push_back(flatten(column.slice(rows.begin, rows.size())));
  return slices;
}

bool are_leading_rows_distinct(Pipeline& pipeline) {
  bool are_distinct = false;
  pipeline.run(Schedule::kFixed, [&](Lane& lane) {
    if (lane.index() != 0 || !lane.next_morsel() || !lane.next_batch()) return;
    if (pipeline.outputs().size() == 1 && lane.output(0).is_encoded()) return;
    std::vector<Vector> keys;
    while (keys.size() < pipeline.outputs().size())
      keys.push_back(flatten(lane.output(keys.size())));
    const Buffer buffer = hash_rows(keys);
    const std::span hashes(buffer.as<uint64_t>(), lane.size());
    std::ranges::sort(hashes);
    are_distinct = std::ranges::unique(hashes).size() <= hashes.size() / kRowsPerRepeat;
  });
  return are_distinct;
}

}  // namespace

Vector first_rows_of(std::span<const Vector> keys, Run& run) {
  const size_t size = keys.front().size();
  const size_t step = run.settings().morsel_rows;
  const size_t num_partitions =
      std::clamp<size_t>(kPartitionsPerMorsel * size / step, 1, kMaxRowPartitions);
  std::vector<PartitionedRows> morsels((size + step - 1) / step);
  run.parallel_for_rows(size, [&](RowRange rows) {
    morsels[rows.begin / step] = {flat_slices(keys, rows), rows.begin, num_partitions};
  });

  // Most rows are their own first, so only the others are written at random.
  Vector result = Vector::allocate({Kind::kUInt32}, size);
  auto* first_of = result.data<uint32_t>();
  run.parallel_for_rows(size, [&](RowRange rows) {
    std::iota(first_of + rows.begin, first_of + rows.end, static_cast<uint32_t>(rows.begin));
  });
  run.parallel_for(num_partitions, [&](size_t partition) {
    size_t count = 0;
    for (const PartitionedRows& morsel : morsels) count += morsel.range_of(partition).size();
    const Buffer slots = Buffer::of<HashedRow>(RowTable::capacity_for(count));
    RowTable table(slots.as<HashedRow>(), count);
    std::vector<uint32_t> firsts;
    for (const PartitionedRows& morsel : morsels) {
      const RowRange range = morsel.range_of(partition);
      const auto rows = morsel.rows().subspan(range.begin, range.size());
      firsts.resize(rows.size());
      table.insert(keys, rows, morsel.hashes().data() + range.begin, firsts.data());
      for (size_t i = 0; i < rows.size(); ++i) {
        if (firsts[i] != rows[i]) first_of[rows[i]] = firsts[i];
      }
    }
  });
  return result;
}

std::optional<Vector> first_rows_if_many(const Plan& plan, std::vector<ExprPtr> keys, Run& run) {
  // For each row: its hash, its number and its first row.
  size_t row_bytes = 3 * sizeof(uint32_t);
  for (const ExprPtr& key : keys) row_bytes += key->type.width() * (key->type.is_string() ? 3 : 1);
  Pipeline pipeline(plan, std::move(keys), run);
  const size_t most = pipeline.max_rows();
  if (most >= kNoId || !has_room_to_cache(most * row_bytes)) return std::nullopt;
  if (!are_leading_rows_distinct(pipeline)) return std::nullopt;
  Columns rows = collect(pipeline, run);
  for (Vector& key : rows.vectors) key = key.is_constant() ? flatten(key) : key;
  return first_rows_of(rows.vectors, run);
}

Vector duplicate_flags(const Vector& first_rows, Survivor survivor) {
  const std::span firsts(first_rows.data<uint32_t>(), first_rows.size());
  const Buffer buffer = Buffer::zeroed(firsts.size());
  uint8_t* flags = buffer.as();
  // Going backwards, a first row's flag says that a later row of its kind has been seen.
  for (size_t row = firsts.size(); row-- > 0;) {
    if (firsts[row] == row) continue;
    flags[row] = survivor == Survivor::kLast ? flags[firsts[row]] : 1;
    if (survivor != Survivor::kFirst) flags[firsts[row]] = 1;
  }
  return Vector::flat(kBoolType, firsts.size(), buffer);
}

}  // namespace kote
