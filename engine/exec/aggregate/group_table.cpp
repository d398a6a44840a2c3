#include "exec/aggregate/group_table.h"

#include <map>

#include "column/gather.h"
#include "column/missing.h"

namespace kote {

AggregateLayout::AggregateLayout(const Aggregate& aggregate)
    : node(aggregate), tracks_order(aggregate.keep_order && !aggregate.keys.empty()) {
  for (const Definition& key : node.keys) {
    key_types.push_back(key.value->type);
    outputs.push_back(key.value);
  }
  const auto add_output = [&](ExprPtr value) {
    outputs.push_back(std::move(value));
    return outputs.size() - 1;
  };
  std::map<std::vector<ExprPtr>, size_t> family_of;
  for (size_t index = 0; index < node.calls.size(); ++index) {
    const std::vector<ExprPtr>& arguments = node.calls[index].arguments;
    const auto [place, is_new] = family_of.try_emplace(arguments, families.size());
    Family& family = is_new ? families.emplace_back() : families[place->second];
    family.calls.push_back(index);
    if (family.values.empty() && reads_values(node.calls[index])) {
      for (const ExprPtr& argument : arguments) family.values.push_back(add_output(argument));
    }
    if (!is_new || arguments.empty()) continue;
    ExprPtr is_skipped;
    for (const ExprPtr& argument : arguments) {
      const ExprPtr is_missing = call("is_missing", {argument});
      is_skipped = is_skipped ? call("or", {is_skipped, is_missing}) : is_missing;
    }
    family.is_counted = add_output(call("not", {is_skipped}));
  }
}

GroupTable::GroupTable(const AggregateLayout& layout) : layout_(layout) {
  if (!layout.key_types.empty()) index_.emplace(layout.key_types);
  for (const AggregateCall& call : layout.node.calls)
    accumulators_.push_back(make_accumulator(call));
  if (layout.tracks_order) accumulators_.push_back(make_extreme(kInt64Type, false));
  for (const auto& accumulator : accumulators_) accumulator->grow_to(size());
}

Vector GroupTable::find_groups(std::span<const Vector> keys) {
  if (!index_) return {};
  Vector groups = Vector::allocate(Type{Kind::kUInt32}, keys.front().size());
  index_->insert(keys, groups.data<uint32_t>());
  for (const auto& accumulator : accumulators_) accumulator->grow_to(size());
  return groups;
}

void GroupTable::add(Lane& lane) {
  std::vector<Vector> keys;
  keys.reserve(layout_.key_types.size());
  while (keys.size() < layout_.key_types.size()) keys.push_back(lane.output(keys.size()));
  const size_t size_before = size();
  const Vector groups = find_groups(keys);
  if (layout_.tracks_order && size() != size_before) {
    const Vector positions = Vector::sequence(lane.position(), lane.size());
    accumulators_.back()->add({groups.data<uint32_t>(), lane.size()}, {&positions, 1});
  }
  for (const AggregateLayout::Family& family : layout_.families) add_family(family, lane, groups);
}

void GroupTable::add_family(const AggregateLayout::Family& family, Lane& lane, Vector groups) {
  size_t num_rows = lane.size();
  std::optional<Selection> counted;
  if (family.is_counted) {
    const Vector& flags = lane.output(*family.is_counted);
    if (!flags.is_constant()) {
      counted = Selection::from_bytes(flatten(flags).data<uint8_t>(), num_rows);
      num_rows = counted->count();
    } else if (*flags.data<uint8_t>() == 0) {
      num_rows = 0;
    }
  }
  if (num_rows == 0) return;
  std::vector<Vector> arguments;
  arguments.reserve(family.values.size());
  for (const size_t output : family.values) {
    const Vector& all = lane.output(output);
    arguments.push_back(flatten_values(counted ? counted->apply(all.with_mask({})) : all));
  }
  if (index_ && counted) groups = counted->apply(groups);
  for (const size_t call : family.calls) {
    if (index_) {
      accumulators_[call]->add({groups.data<uint32_t>(), num_rows}, arguments);
    } else {
      accumulators_[call]->add_to_first(num_rows, arguments);
    }
  }
}

void GroupTable::merge(const GroupTable& other, std::span<const uint32_t> groups,
                       std::span<const Vector> keys) {
  const Vector ours = find_groups(keys);
  const uint32_t* targets = index_ ? ours.data<uint32_t>() : groups.data();
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    accumulators_[i]->merge(*other.accumulators_[i], groups, targets);
  }
}

std::vector<Vector> GroupTable::finish() {
  std::vector<Vector> columns = keys();
  for (const auto& accumulator : accumulators_) columns.push_back(accumulator->finish());
  return columns;
}

}  // namespace kote
