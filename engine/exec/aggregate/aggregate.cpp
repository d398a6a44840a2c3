// Each lane aggregates its own rows. Few groups are then merged into the first lane's; many are
// split by hash, and each partition is finished on its own thread, in cache. Keys that came in
// order are split by range instead. If nearly every row has its own key, lanes are of no use.
#include "exec/aggregate/aggregate.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <variant>

#include "column/concat.h"
#include "column/gather.h"
#include "exec/aggregate/by_first_rows.h"
#include "exec/aggregate/partial.h"
#include "exec/collect.h"
#include "exec/sort/sort.h"
#include "exec/spill/by_partition.h"
#include "exec/weight.h"
#include "plan/aggregate_functions.h"

namespace kote {
namespace {

using Partials = std::vector<std::unique_ptr<PartialAggregate>>;
using Pieces = std::span<const PartitionedColumns* const>;

Vector partition_column(Pieces pieces, size_t column, size_t partition) {
  std::vector<Vector> slices;
  slices.reserve(pieces.size());
  for (const PartitionedColumns* piece : pieces) {
    const RowRange rows = piece->order.range_of(partition);
    slices.push_back(piece->columns[column].slice(rows.begin, rows.size()));
  }
  return concat(pieces.front()->columns[column].type(), std::move(slices));
}

/// Numbers the groups of a partition's rows, and narrows `keys` to one row a group.
Vector number_groups(std::vector<Vector>& keys, Pieces pieces, size_t partition) {
  const size_t size = keys.front().size();
  if (size >= kNoId / 2) fail<OutOfMemory>("too many rows of an aggregation have the same keys");
  const Buffer slots = Buffer::of<HashedRow>(RowTable::capacity_for(size));
  const Buffer rows_buffer = Buffer::of<uint32_t>(size);
  const Buffer hashes = Buffer::of<uint32_t>(size);
  const std::span rows(rows_buffer.as<uint32_t>(), size);
  std::iota(rows.begin(), rows.end(), 0);
  auto* next_hash = hashes.as<uint32_t>();
  for (const PartitionedColumns* piece : pieces) {
    const RowRange range = piece->order.range_of(partition);
    next_hash = std::copy_n(piece->order.hashes().data() + range.begin, range.size(), next_hash);
  }
  Vector numbers = Vector::allocate(Type{Kind::kUInt32}, size);
  auto* groups = numbers.data<uint32_t>();
  RowTable(slots.as<HashedRow>(), size).insert(keys, rows, hashes.as<uint32_t>(), groups);

  // A row's first row is never after it, and so already has its number.
  uint32_t num_groups = 0;
  for (uint32_t row = 0; row < size; ++row) {
    const uint32_t first = std::exchange(groups[row], num_groups);
    groups[row] = groups[first];
    rows[num_groups] = row;
    num_groups += first == row ? 1 : 0;
  }
  if (num_groups != size) {
    for (Vector& key : keys) key = gather(key, rows.first(num_groups));
  }
  return numbers;
}

/// `pieces` are the keys of each lane's groups, then all rows that were set aside.
std::vector<Vector> finish_partition(const Partials& partials, Pieces pieces, size_t partition,
                                     const AggregateLayout& layout, Run& run) {
  std::vector<Vector> columns;
  while (columns.size() < layout.key_types.size())
    columns.push_back(flatten(partition_column(pieces, columns.size(), partition)));
  const Vector groups = number_groups(columns, pieces, partition);
  AggregateStates states(layout);
  states.grow_to(columns.front().size());

  size_t row = 0;
  for (size_t lane = 0; lane < partials.size(); ++lane) {
    const RowRange range = pieces[lane]->order.range_of(partition);
    states.merge(partials[lane]->states(),
                 pieces[lane]->order.rows().subspan(range.begin, range.size()),
                 groups.data<uint32_t>() + row);
    row += range.size();
  }
  const Pieces set_aside = pieces.subspan(partials.size());
  Vector latest;
  const auto column = [&](size_t index) -> const Vector& {
    return latest = partition_column(set_aside, index, partition);
  };
  const size_t num_rows = groups.size() - row;
  states.add({num_rows, column, [&] { return column(layout.inputs.size()); }},
             groups.slice(row, num_rows), true);

  for (Vector& result : states.finish(run)) columns.push_back(std::move(result));
  return columns;
}

std::vector<Vector> merge_by_partition(Partials& partials, const AggregateLayout& layout,
                                       Run& run) {
  std::vector<std::vector<Vector>> results(partials.front()->num_partitions());
  {
    std::vector<std::optional<PartitionedColumns>> keys(partials.size());
    run.parallel_for(partials.size(),
                     [&](size_t lane) { keys[lane] = partials[lane]->take_keys(); });
    std::vector<const PartitionedColumns*> pieces;
    pieces.reserve(keys.size());
    for (const auto& lane_keys : keys) pieces.push_back(&*lane_keys);
    for (const auto& partial : partials) {
      for (const PartitionedColumns& rows : partial->set_aside()) pieces.push_back(&rows);
    }
    run.parallel_for(results.size(), [&](size_t partition) {
      results[partition] = finish_partition(partials, pieces, partition, layout, run);
    });
  }
  partials.clear();

  return concat_columns(std::move(results), run);
}

/// The groups of all lanes whose ascending keys are from `first` to `last`.
std::vector<Vector> finish_key_range(const Partials& partials, int64_t first, int64_t last,
                                     const AggregateLayout& layout, Run& run) {
  const auto keys_of = [&](const PartialAggregate& partial) {
    const std::span all = partial.ascending()->words();
    return std::span(std::ranges::lower_bound(all, first), std::ranges::upper_bound(all, last));
  };
  std::vector<int64_t> keys;
  for (const auto& partial : partials) {
    const std::span own = keys_of(*partial);
    std::ranges::inplace_merge(keys, keys.insert(keys.end(), own.begin(), own.end()));
  }
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  AggregateStates states(layout);
  states.grow_to(keys.size());
  for (const auto& partial : partials) {
    const std::span own = keys_of(*partial);
    std::vector<uint32_t> from(own.size());
    std::iota(from.begin(), from.end(), own.data() - partial->ascending()->words().data());
    std::vector<uint32_t> to(own.size());
    for (uint32_t group = 0, next = 0; next < own.size(); ++group) {
      to[next] = group;
      next += keys[group] == own[next] ? 1 : 0;
    }
    states.merge(partial->states(), from, to.data());
  }
  std::vector<Vector> columns = states.finish(run);
  columns.insert(columns.begin(), partials.front()->ascending()->values_of(keys));
  return columns;
}

std::vector<Vector> merge_ascending(Partials& partials, const AggregateLayout& layout, Run& run) {
  const size_t step = (run.settings().morsel_rows / 8) + 1;
  std::set<int64_t> cuts;
  for (const auto& partial : partials) {
    const std::span keys = partial->ascending()->words();
    for (size_t group = 0; group < keys.size(); group += step) cuts.insert(keys[group]);
  }
  const std::vector<int64_t> firsts(cuts.begin(), cuts.end());
  std::vector<std::vector<Vector>> results(firsts.size());
  run.parallel_for(firsts.size(), [&](size_t range) {
    const int64_t last = range + 1 < firsts.size() ? firsts[range + 1] - 1 : INT64_MAX;
    results[range] = finish_key_range(partials, firsts[range], last, layout, run);
  });
  partials.clear();
  return concat_columns(std::move(results), run);
}

std::vector<Vector> merge(Partials partials, const AggregateLayout& layout, Run& run) {
  const auto is_ascending = [](const auto& partial) { return partial->ascending().has_value(); };
  const auto has_groups = [](const auto& partial) { return partial->num_groups() != 0; };
  if (std::ranges::all_of(partials, is_ascending) && std::ranges::any_of(partials, has_groups))
    return merge_ascending(partials, layout, run);
  if (std::ranges::any_of(partials, is_ascending))
    run.parallel_for(partials.size(), [&](size_t lane) { partials[lane]->index_groups(); });
  const auto has_set_aside = [](const auto& partial) { return !partial->set_aside().empty(); };
  const auto others = std::span(partials).subspan(1);
  size_t groups_to_merge = 0;
  for (const auto& other : others) groups_to_merge += other->num_groups();
  const bool is_large = !layout.key_types.empty() && groups_to_merge > run.settings().morsel_rows;
  if (is_large || std::ranges::any_of(partials, has_set_aside))
    return merge_by_partition(partials, layout, run);
  for (const auto& other : others) partials.front()->merge(*other);
  return partials.front()->finish(run);
}

/// Why lanes gave up.
enum class Excess : uint8_t { kNone, kMemory, kKeys };

/// Gives up if the groups outgrow `room`, which may be null, or once there seem to be `many_keys`.
std::variant<Partials, Excess> aggregate_in_lanes(Pipeline& pipeline, const AggregateLayout& layout,
                                                  Room* room, size_t many_keys, Run& run) {
  Partials partials(std::max<size_t>(pipeline.num_lanes(), 1));
  const bool must_repeat = std::ranges::any_of(layout.node.calls, rounds);
  std::atomic<size_t> weight = 0;
  std::atomic<Excess> excess = Excess::kNone;
  pipeline.run(must_repeat ? Schedule::kFixed : Schedule::kForward, [&](Lane& lane) {
    auto partial = std::make_unique<PartialAggregate>(layout, run.settings());
    while (excess == Excess::kNone && lane.next_morsel()) {
      while (excess == Excess::kNone && lane.next_batch()) {
        const size_t added = partial->add(lane);
        if (partial->possible_keys() >= many_keys) excess = Excess::kKeys;
        if (room == nullptr || added == 0) continue;
        const size_t total = weight += added;
        if (!room->allows(total)) excess = Excess::kMemory;
      }
    }
    if (excess != Excess::kNone) return;
    partial->seal();
    partials[lane.index()] = std::move(partial);
  });
  if (excess != Excess::kNone) return excess.load();
  if (!partials.front())
    partials.front() = std::make_unique<PartialAggregate>(layout, run.settings());
  return partials;
}

Columns finish_groups(Partials partials, const AggregateLayout& layout, Run& run) {
  std::vector<Vector> columns = merge(std::move(partials), layout, run);
  Columns rows{layout.key_types.empty() ? 1 : columns.front().size(), std::move(columns)};
  if (!layout.tracks_order) return rows;
  std::ranges::rotate(rows.vectors, rows.vectors.end() - 1);
  return sort_rows(std::move(rows), std::array{SortKey{}}, run);
}

}  // namespace

Columns aggregate_rows(const Plan& input, const Aggregate& aggregate, Run& run) {
  const AggregateLayout layout(aggregate);
  Pipeline pipeline(input, layout.inputs, run);
  auto outcome = aggregate_in_lanes(pipeline, layout, nullptr, SIZE_MAX, run);
  return finish_groups(std::get<Partials>(std::move(outcome)), layout, run);
}

HeldRows hold_groups(const Plan& input, const Aggregate& aggregate, Run& run) {
  if (aggregate.keys.empty()) return aggregate_rows(input, aggregate, run);
  const AggregateLayout layout(aggregate);
  std::optional<Pipeline> pipeline(std::in_place, input, layout.inputs, run);
  const size_t most_rows = pipeline->max_rows();
  const size_t work_per_row = kFirstRowsBytesPerRow + PartialAggregate::bytes_per_group(layout);
  const bool may_hold_rows =
      run.settings().is_on(kAggregateByFirstRows) && most_rows < kNoId &&
      has_room_to_cache(most_rows * (row_width(layout.inputs) + work_per_row));
  const auto in_lanes = [&](size_t many_keys) {
    Room room = operator_room(run);
    return aggregate_in_lanes(*pipeline, layout, &room, many_keys, run);
  };
  // With as many keys to draw from as there are rows, most rows are groups of their own.
  auto outcome = in_lanes(may_hold_rows ? std::max<size_t>(most_rows, 1) : SIZE_MAX);
  if (const auto* excess = std::get_if<Excess>(&outcome); excess && *excess == Excess::kKeys) {
    if (std::optional<Columns> rows = try_collect(*pipeline, work_per_row, run)) {
      pipeline.reset();
      return aggregate_by_first_rows(std::move(*rows), aggregate, run);
    }
    outcome = in_lanes(SIZE_MAX);
  }
  auto* partials = std::get_if<Partials>(&outcome);
  if (partials == nullptr) return aggregate_on_disk(*pipeline, aggregate, run);
  pipeline.reset();
  return finish_groups(std::move(*partials), layout, run);
}

size_t bytes_per_group(const Aggregate& aggregate) {
  return PartialAggregate::bytes_per_group(AggregateLayout(aggregate));
}

}  // namespace kote
