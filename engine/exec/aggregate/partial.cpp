#include "exec/aggregate/partial.h"

#include <algorithm>
#include <numeric>

#include "column/concat.h"
#include "column/gather.h"
#include "exec/sort/sort.h"
#include "exec/weight.h"

namespace kote {

PartitionedColumns::PartitionedColumns(std::vector<Vector> unordered, size_t num_keys,
                                       size_t num_partitions)
    : columns(std::move(unordered)) {
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i] = i < num_keys ? flatten(columns[i]) : decode(columns[i]);
  order = PartitionedRows(std::span(columns).first(num_keys), 0, num_partitions);
  size_t uncounted = 0;
  for (Vector& column : columns) {
    column = gather(column, order.rows());
    uncounted += column.row_bytes() < Buffer::kCountedSize ? column.row_bytes() : 0;
  }
  reservation = Reservation(uncounted);
}

PartialAggregate::PartialAggregate(const AggregateLayout& layout, const Settings& settings)
    : layout_(layout),
      settings_(settings),
      // Each partition gets a few hundred of the rows that are set aside together.
      num_partitions_(std::clamp<size_t>(settings.morsel_rows / 512, 3, 256)),
      bytes_per_group_(bytes_per_group(layout)),
      states_(layout),
      pending_(layout.inputs.size() + (layout.needs_positions ? 1 : 0)) {
  if (!layout.key_types.empty()) index_.emplace(layout.key_types);
  if (AscendingKeys::suits(layout.key_types) && settings.is_on(kAggregateRuns))
    ascending_.emplace(layout.key_types.front());
  for (const auto& calls : layout.accumulators) {
    const std::string& function = calls.front()->function;
    bytes_per_row_ += function == "list" ? 64 : function.starts_with("quantile") ? 20 : 0;
  }
}

size_t PartialAggregate::bytes_per_group(const AggregateLayout& layout) {
  size_t bytes = layout.tracks_order ? kSortBytesPerRow : 0;
  // A key is in an index, in a partition and in the result. A state is merged into another.
  for (const Type& type : layout.key_types) bytes += 3 * type.width();
  return bytes + (24 * layout.accumulators.size());
}

size_t PartialAggregate::text_weight_of(Lane& lane) const {
  size_t bytes = 0;
  for (size_t i = 0; i < layout_.inputs.size(); ++i)
    bytes += layout_.inputs[i]->type.is_string() ? text_weight(lane.output(i)) : 0;
  return bytes;
}

void PartialAggregate::index_groups() {
  const std::optional<AscendingKeys> known = std::exchange(ascending_, std::nullopt);
  if (!known || !index_) return;
  const Buffer groups = Buffer::of<uint32_t>(settings_.batch_rows);
  for (size_t first = 0; first < known->size(); first += settings_.batch_rows) {
    const Vector keys = known->values_of(
        known->words().subspan(first, std::min(settings_.batch_rows, known->size() - first)));
    index_->insert({&keys, 1}, groups.as<uint32_t>());
  }
}

std::optional<Vector> PartialAggregate::find_groups(std::span<const Vector> keys) {
  if (!index_) return std::nullopt;
  Vector groups = Vector::allocate(Type{Kind::kUInt32}, keys.front().size());
  if (ascending_ && !ascending_->try_insert(keys.front(), groups.data<uint32_t>())) index_groups();
  if (!ascending_) index_->insert(keys, groups.data<uint32_t>());
  states_.grow_to(num_groups());
  return groups;
}

size_t PartialAggregate::add(Lane& lane) {
  const AggregateInput rows{lane.size(),
                            [&](size_t index) -> const Vector& { return lane.output(index); },
                            [&] { return Vector::sequence(lane.position(), lane.size()); }};
  if (sets_aside_) {
    for (size_t i = 0; i < pending_.size(); ++i)
      pending_[i].push_back(i < layout_.inputs.size() ? lane.retain(i) : rows.positions());
    num_pending_ += rows.size;
    if (num_pending_ >= settings_.morsel_rows) partition_pending();
    return (rows.size * (bytes_per_group_ + bytes_per_row_)) + text_weight_of(lane);
  }
  std::vector<Vector> keys;
  keys.reserve(layout_.key_types.size());
  while (keys.size() < layout_.key_types.size()) keys.push_back(lane.output(keys.size()));
  const size_t groups_before = num_groups();
  const std::optional<Vector> groups = find_groups(keys);
  states_.add(rows, groups, num_groups() != groups_before);

  const size_t num_new = num_groups() - groups_before;
  const size_t num_kept = bytes_per_row_ != 0 ? rows.size : num_new;
  const size_t weight = (num_new * bytes_per_group_) + (rows.size * bytes_per_row_) +
                        (num_kept == 0 ? 0 : text_weight_of(lane) / rows.size * num_kept);
  recent_rows_ += rows.size;
  recent_groups_ += num_new;
  if (recent_rows_ < settings_.morsel_rows) return weight;
  // Few groups are found faster by their codes, or in an array.
  if (recent_groups_ < recent_rows_ / 64) index_groups();
  const bool is_out_of_cache = !ascending_ && num_groups() > 3 * settings_.morsel_rows / 2;
  sets_aside_ =
      is_out_of_cache && recent_groups_ > recent_rows_ / 2 && settings_.is_on(kPartitionRows);
  if (sets_aside_)
    possible_keys_ = num_groups() * recent_rows_ / (recent_rows_ - recent_groups_ + 1);
  recent_rows_ = recent_groups_ = 0;
  return weight;
}

void PartialAggregate::partition_pending() {
  std::vector<Vector> columns;
  for (std::vector<Vector>& parts : pending_) {
    const Type type = parts.front().type();
    columns.push_back(concat(type, std::exchange(parts, {})));
  }
  set_aside_.emplace_back(std::move(columns), layout_.key_types.size(), num_partitions_);
  num_pending_ = 0;
}

void PartialAggregate::seal() {
  if (num_pending_ != 0) partition_pending();
  states_.seal();
}

PartitionedColumns PartialAggregate::take_keys() {
  std::vector<Vector> keys = std::exchange(index_, std::nullopt)->keys();
  return {std::move(keys), layout_.key_types.size(), num_partitions_};
}

void PartialAggregate::merge(const PartialAggregate& other) {
  std::vector<uint32_t> theirs(other.num_groups());
  std::iota(theirs.begin(), theirs.end(), 0);
  const std::optional<Vector> ours = index_ ? find_groups(other.index_->keys()) : std::nullopt;
  states_.merge(other.states_, theirs, ours ? ours->data<uint32_t>() : theirs.data());
}

std::vector<Vector> PartialAggregate::finish(Run& run) {
  std::vector<Vector> columns = index_ ? index_->keys() : std::vector<Vector>();
  for (Vector& column : states_.finish(run)) columns.push_back(std::move(column));
  return columns;
}

}  // namespace kote
