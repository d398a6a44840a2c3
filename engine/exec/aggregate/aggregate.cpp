// Each lane aggregates into a table of its own. Small tables are then merged into the first;
// large ones are split by hash, and each partition is merged on its own thread.
#include "exec/aggregate/aggregate.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "column/gather.h"
#include "exec/aggregate/group_table.h"
#include "exec/collect.h"
#include "exec/sort/sort.h"

namespace kote {
namespace {

using Tables = std::vector<std::unique_ptr<GroupTable>>;

constexpr size_t kMaxPartitions = 1024;

std::vector<Vector> merge_into_first(const Tables& tables) {
  for (const auto& table : std::span(tables).subspan(1)) {
    std::vector<uint32_t> groups(table->size());
    std::iota(groups.begin(), groups.end(), 0);
    tables.front()->merge(*table, groups, table->keys());
  }
  return tables.front()->finish();
}

/// A table's groups, ordered by partition.
struct PartitionedGroups {
  std::vector<Vector> keys;
  Buffer groups;
  std::vector<size_t> starts;

  PartitionedGroups() = default;
  PartitionedGroups(const GroupTable& table, size_t num_partitions)
      : keys(table.keys()), groups(Buffer::of<uint32_t>(table.size())), starts(num_partitions + 1) {
    const Buffer hashes = hash_keys(keys);
    const auto partition_of = [&](size_t group) {
      return (hashes.as<uint64_t>()[group] >> 32) * num_partitions >> 32;
    };
    for (size_t group = 0; group < table.size(); ++group) ++starts[partition_of(group) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<size_t> places = starts;
    for (uint32_t group = 0; group < table.size(); ++group) {
      groups.as<uint32_t>()[places[partition_of(group)]++] = group;
    }
  }

  std::span<const uint32_t> in(size_t partition) const {
    return {groups.as<uint32_t>() + starts[partition], starts[partition + 1] - starts[partition]};
  }
};

std::vector<Vector> merge_by_partition(const Tables& tables, size_t num_partitions,
                                       const AggregateLayout& layout, Run& run) {
  std::vector<PartitionedGroups> partitioned(tables.size());
  run.parallel_for(tables.size(), [&](size_t lane) {
    partitioned[lane] = {*tables[lane], num_partitions};
    tables[lane]->drop_keys();
  });
  std::vector<std::vector<Vector>> results(num_partitions);
  run.parallel_for(num_partitions, [&](size_t partition) {
    GroupTable merged(layout);
    for (size_t lane = 0; lane < tables.size(); ++lane) {
      const std::span<const uint32_t> groups = partitioned[lane].in(partition);
      std::vector<Vector> keys;
      for (const Vector& key : partitioned[lane].keys) keys.push_back(gather(key, groups));
      merged.merge(*tables[lane], groups, keys);
    }
    results[partition] = merged.finish();
  });

  std::vector<Type> types;
  std::vector<std::vector<Vector>> columns(results.front().size());
  for (size_t column = 0; column < columns.size(); ++column) {
    types.push_back(results.front()[column].type());
    for (std::vector<Vector>& result : results)
      columns[column].push_back(std::move(result[column]));
  }
  return concat_columns(types, std::move(columns), run);
}

}  // namespace

Columns aggregate_rows(const Plan& input, const Aggregate& aggregate, Run& run) {
  const AggregateLayout layout(aggregate);
  Pipeline pipeline(input, layout.outputs, run);
  Tables tables(std::max<size_t>(pipeline.num_lanes(), 1));
  const bool must_repeat = std::ranges::any_of(aggregate.calls, rounds);
  pipeline.run(must_repeat ? Schedule::kFixed : Schedule::kForward, [&](Lane& lane) {
    auto table = std::make_unique<GroupTable>(layout);
    while (lane.next_morsel()) {
      while (lane.next_batch()) table->add(lane);
    }
    tables[lane.index()] = std::move(table);
  });
  if (!tables.front()) tables.front() = std::make_unique<GroupTable>(layout);

  size_t groups_to_merge = 0;
  for (const auto& table : std::span(tables).subspan(1)) groups_to_merge += table->size();
  const size_t morsel_rows = run.settings().morsel_rows;
  const bool is_large = !aggregate.keys.empty() && groups_to_merge > morsel_rows;
  const size_t num_partitions = std::min(kMaxPartitions, 8 * groups_to_merge / morsel_rows);
  std::vector<Vector> columns =
      is_large ? merge_by_partition(tables, num_partitions, layout, run) : merge_into_first(tables);
  tables.clear();

  Columns rows{aggregate.keys.empty() ? 1 : columns.front().size(), std::move(columns)};
  if (!layout.tracks_order) return rows;
  std::ranges::rotate(rows.vectors, rows.vectors.end() - 1);
  return sort_rows(std::move(rows), std::array{SortKey{}}, run);
}

}  // namespace kote
