// Each lane numbers the partitions that it meets, and aggregates them. The other lanes' numbers are
// then translated to those of the first.
#include "exec/window/partitions.h"

#include <algorithm>
#include <numeric>

#include "column/stopping.h"
#include "exec/aggregate/aggregate.h"
#include "exec/aggregate/group_index.h"
#include "exec/aggregate/states.h"
#include "exec/first_rows.h"
#include "exec/pipeline.h"
#include "plan/aggregate_functions.h"

namespace kote {
namespace {

constexpr Type kPartitionType{Kind::kUInt32};

class LanePartitions {
 public:
  explicit LanePartitions(const AggregateLayout& layout)
      : num_keys_(layout.key_types.size()), index_(layout.key_types), states_(layout) {}

  size_t count() const { return index_.size(); }

  /// Writes the batch's partitions to `numbers`.
  void add(Lane& lane, const Vector& numbers) {
    std::vector<Vector> keys;
    keys.reserve(num_keys_);
    while (keys.size() < num_keys_) keys.push_back(lane.output(keys.size()));
    index_.insert(keys, numbers.data<uint32_t>());
    states_.grow_to(count());
    states_.add({lane.size(), [&](size_t input) -> const Vector& { return lane.output(input); },
                 [&] { return Vector::sequence(lane.position(), lane.size()); }},
                numbers, true);
  }
  void seal() { states_.seal(); }

  /// Adds another lane's partitions, and returns their numbers here.
  Buffer merge(const LanePartitions& other) {
    Buffer ours = Buffer::of<uint32_t>(other.count());
    index_.insert(other.index_.keys(), ours.as<uint32_t>());
    states_.grow_to(count());
    const Buffer buffer = Buffer::of<uint32_t>(other.count());
    const std::span theirs(buffer.as<uint32_t>(), other.count());
    std::iota(theirs.begin(), theirs.end(), 0);
    states_.merge(other.states_, theirs, ours.as<uint32_t>());
    return ours;
  }
  std::vector<Vector> finish(Run& run) { return states_.finish(run); }

 private:
  size_t num_keys_;
  GroupIndex index_;
  AggregateStates states_;
};

/// Text that seldom repeats gives way to the number of the first row that has it.
std::vector<ExprPtr> cheapest_keys(const NumberedRows& rows, std::span<const ExprPtr> given,
                                   Run& run) {
  std::vector<ExprPtr> keys(given.begin(), given.end());
  if (std::ranges::none_of(keys, [](const ExprPtr& key) { return key->type.is_string(); }))
    return keys;
  const std::optional<Vector> firsts = first_rows_if_many(rows.plan, keys, run);
  return firsts ? std::vector{rows.column_of(*firsts, "first row")} : keys;
}

}  // namespace

ExprPtr NumberedRows::column_of(const Vector& values, std::string name) const {
  return lookup(std::make_shared<VectorArray>(values), std::move(name), position);
}

Vector Partitions::numbers() const {
  if (count_ == 1) return Vector::constant(kPartitionType, uint32_t{0}, num_rows_);
  return Vector::flat(kPartitionType, num_rows_, numbers_);
}

Vector Partitions::spread(const Vector& by_partition) const {
  if (count_ == 1) return by_partition.repeat(0, num_rows_);
  return Vector::encoded(std::make_shared<const Vector>(flatten(by_partition)), num_rows_,
                         numbers_);
}

Buffer Partitions::starts() const {
  Buffer buffer = Buffer::zeroed((count_ + 1) * sizeof(uint32_t));
  auto* ends = buffer.as<uint32_t>() + 1;
  if (count_ == 1) {
    *ends = static_cast<uint32_t>(num_rows_);
    return buffer;
  }
  for_each_stoppably(0, num_rows_, [ends, numbers = numbers_.as<uint32_t>()](size_t row) {
    ++ends[numbers[row]];
  });
  std::partial_sum(ends, ends + count_, ends);
  return buffer;
}

Buffer Partitions::rows_by_partition(const Buffer& starts, Run& run) const {
  const Buffer places = Buffer::copy_of(starts.as(), count_ * sizeof(uint32_t));
  Buffer rows = Buffer::of<int64_t>(num_rows_);
  for_each_row(false, run,
               [next = places.as<uint32_t>(), out = rows.as<int64_t>()](size_t row, size_t part) {
                 out[next[part]++] = static_cast<int64_t>(row);
               });
  return rows;
}

std::pair<Partitions, std::vector<Vector>> partition_rows(const NumberedRows& rows,
                                                          std::span<const ExprPtr> keys,
                                                          std::vector<AggregateCall> aggregates,
                                                          Run& run) {
  if (rows.size >= kNoId)
    fail<OutOfMemory>("a window has ", rows.size, " rows; the limit is ", kNoId - 1);
  Aggregate node{{}, std::move(aggregates)};
  if (keys.empty()) {
    const Partitions whole(rows.size, 1, {});
    if (node.calls.empty()) return {whole, {}};
    return {whole, aggregate_rows(rows.plan, node, run).vectors};
  }
  for (const ExprPtr& key : cheapest_keys(rows, keys, run)) {
    node.keys.push_back({new_column("", key->type), key});
  }
  const AggregateLayout layout(node);
  Pipeline pipeline(rows.plan, layout.inputs, run);
  const Vector numbers = Vector::allocate(kPartitionType, rows.size);
  std::vector<std::unique_ptr<LanePartitions>> lanes(pipeline.num_lanes());
  std::vector<size_t> lane_of_morsel(pipeline.num_morsels());
  const bool must_repeat = std::ranges::any_of(node.calls, rounds);
  pipeline.run(must_repeat ? Schedule::kFixed : Schedule::kForward, [&](Lane& lane) {
    auto partitions = std::make_unique<LanePartitions>(layout);
    while (lane.next_morsel()) {
      lane_of_morsel[lane.morsel()] = lane.index();
      for (size_t row = *pipeline.rows_before(lane.morsel()); lane.next_batch(); row += lane.size())
        partitions->add(lane, numbers.slice(row, lane.size()));
    }
    partitions->seal();
    lanes[lane.index()] = std::move(partitions);
  });

  std::vector<Buffer> translations(lanes.size());
  for (size_t lane = 1; lane < lanes.size(); ++lane)
    translations[lane] = lanes.front()->merge(*lanes[lane]);
  run.parallel_for(lane_of_morsel.size(), [&](size_t morsel) {
    if (lane_of_morsel[morsel] == 0) return;
    const auto* translated = translations[lane_of_morsel[morsel]].as<const uint32_t>();
    auto* all = numbers.data<uint32_t>();
    const size_t end = *pipeline.rows_before(morsel + 1);
    for (size_t row = *pipeline.rows_before(morsel); row < end; ++row)
      all[row] = translated[all[row]];
  });
  return {{rows.size, lanes.front()->count(), numbers.values_buffer()}, lanes.front()->finish(run)};
}

}  // namespace kote
