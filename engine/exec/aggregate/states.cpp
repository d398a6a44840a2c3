#include "exec/aggregate/states.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "column/cpu.h"
#include "column/gather.h"
#include "plan/aggregate_functions.h"

namespace kote {
namespace {

Selection where_false(const Vector& flags) {
  const Buffer inverse = Buffer::allocate(flags.size());
  vectorized(
      [](const uint8_t* in, uint8_t* out, size_t size) {
        for (size_t i = 0; i < size; ++i) out[i] = in[i] == 0 ? 1 : 0;
      },
      flatten(flags).data<uint8_t>(), inverse.as(), flags.size());
  return Selection::from_bytes(inverse.as(), flags.size());
}

}  // namespace

AggregateLayout::AggregateLayout(const Aggregate& aggregate)
    : node(aggregate),
      tracks_order(aggregate.keep_order && !aggregate.keys.empty()),
      needs_positions(tracks_order) {
  for (const Definition& key : node.keys) {
    key_types.push_back(key.value->type);
    inputs.push_back(key.value);
  }
  const auto add_input = [&](ExprPtr value) {
    inputs.push_back(std::move(value));
    return inputs.size() - 1;
  };
  std::map<std::tuple<std::vector<ExprPtr>, size_t, bool>, size_t> family_of;
  for (const AggregateCall& each : node.calls) {
    const AggregateFunction& function = aggregate_function(each.function);
    const auto [place, is_new] = family_of.try_emplace(
        {each.arguments, function.num_required, function.depends_on_order}, families.size());
    Family& family = is_new ? families.emplace_back() : families[place->second];
    family.num_required = function.num_required;
    family.needs_positions = function.depends_on_order;
    needs_positions |= function.depends_on_order;

    const auto sharing = std::ranges::find_if(family.accumulators, [&](size_t index) {
      return share_state(*accumulators[index].front(), each);
    });
    if (sharing != family.accumulators.end()) {
      accumulators[*sharing].push_back(&each);
    } else {
      family.accumulators.push_back(accumulators.size());
      accumulators.push_back({&each});
    }
    if (family.values.empty() && function.reads_values) {
      for (const ExprPtr& argument : each.arguments) family.values.push_back(add_input(argument));
    }
    if (!is_new || function.num_required == 0) continue;
    ExprPtr is_skipped;
    for (const ExprPtr& argument : std::span(each.arguments).first(function.num_required)) {
      const ExprPtr is_missing = call("is_missing", {argument});
      is_skipped = is_skipped ? call("or", {is_skipped, is_missing}) : is_missing;
    }
    family.is_counted = add_input(call("not", {is_skipped}));
  }

  const auto counts = [&](size_t index) {
    const std::string& function = accumulators[index].front()->function;
    return function == "count" || function == "count_rows";
  };
  const auto has_count = [&](const Family& it) {
    return std::ranges::any_of(it.accumulators, counts);
  };
  shares_count = !node.keys.empty() && std::ranges::count_if(families, has_count) > 1;
  for (Family& family : families) {
    const auto count = std::ranges::find_if(family.accumulators, counts);
    if (!shares_count || count == family.accumulators.end()) continue;
    family.skip_count = *count;
    family.accumulators.erase(count);
  }
}

AggregateStates::AggregateStates(const AggregateLayout& layout) : layout_(layout) {
  for (const auto& calls : layout.accumulators) accumulators_.push_back(make_accumulator(calls));
  if (layout.shares_count) accumulators_.push_back(make_count());
  if (layout.tracks_order) accumulators_.push_back(make_extreme(kInt64Type, false));
  grow_to(layout.key_types.empty() ? 1 : 0);
}

void AggregateStates::grow_to(size_t num_groups) {
  for (const auto& accumulator : accumulators_) accumulator->grow_to(num_groups);
}

void AggregateStates::add(const AggregateInput& rows, const std::optional<Vector>& groups,
                          bool may_be_first) {
  if (rows.size == 0) return;
  if (layout_.tracks_order && may_be_first) {
    const Vector positions = rows.positions();
    accumulators_.back()->add({groups->data<uint32_t>(), rows.size}, {&positions, 1});
  }
  if (layout_.shares_count)
    accumulators_[layout_.accumulators.size()]->add({groups->data<uint32_t>(), rows.size}, {});
  for (const AggregateLayout::Family& family : layout_.families) add_family(family, rows, groups);
}

void AggregateStates::add_family(const AggregateLayout::Family& family, const AggregateInput& rows,
                                 std::optional<Vector> groups) {
  size_t num_rows = rows.size;
  std::optional<Selection> counted;
  if (family.is_counted) {
    const Vector& flags = rows.column(*family.is_counted);
    if (!flags.is_constant()) {
      counted = Selection::from_bytes(flatten(flags).data<uint8_t>(), num_rows);
      num_rows = counted->count();
    } else if (*flags.data<uint8_t>() == 0) {
      num_rows = 0;
    }
  }
  if (family.skip_count && family.is_counted && groups && num_rows != rows.size) {
    const Vector skipped = where_false(rows.column(*family.is_counted)).apply(*groups);
    accumulators_[*family.skip_count]->add({skipped.data<uint32_t>(), skipped.size()}, {});
  }
  if (num_rows == 0 || family.accumulators.empty()) return;
  const auto counted_rows = [&](const Vector& all) { return counted ? counted->apply(all) : all; };
  std::vector<Vector> arguments;
  for (const size_t input : family.values) {
    const Vector& all = rows.column(input);
    const bool is_required = arguments.size() < family.num_required;
    arguments.push_back(is_required ? flatten_values(counted_rows(all.with_mask({})))
                                    : flatten(counted_rows(all)));
  }
  if (family.needs_positions) arguments.push_back(counted_rows(rows.positions()));
  if (groups) groups = counted_rows(*groups);
  for (const size_t index : family.accumulators) {
    if (groups) {
      accumulators_[index]->add({groups->data<uint32_t>(), num_rows}, arguments);
    } else {
      accumulators_[index]->add_to_first(num_rows, arguments);
    }
  }
}

void AggregateStates::seal() {
  for (const auto& accumulator : accumulators_) accumulator->seal();
}

void AggregateStates::merge(const AggregateStates& other, std::span<const uint32_t> from,
                            const uint32_t* to) {
  for (size_t i = 0; i < accumulators_.size(); ++i)
    accumulators_[i]->merge(*other.accumulators_[i], from, to);
}

std::vector<Vector> AggregateStates::finish(Run& run) {
  std::vector<Vector> columns(layout_.node.calls.size());
  for (size_t index = 0; index < layout_.accumulators.size(); ++index) {
    std::vector<Vector> results = accumulators_[index]->finish(run);
    for (size_t i = 0; i < results.size(); ++i) {
      columns[layout_.accumulators[index][i] - layout_.node.calls.data()] = std::move(results[i]);
    }
  }
  if (layout_.shares_count) {
    const Vector all = accumulators_[layout_.accumulators.size()]->finish(run).front();
    for (const AggregateLayout::Family& family : layout_.families) {
      if (!family.skip_count) continue;
      const AggregateCall* call = layout_.accumulators[*family.skip_count].front();
      auto* counts = columns[call - layout_.node.calls.data()].data<int64_t>();
      std::transform(all.data<int64_t>(), all.data<int64_t>() + all.size(), counts, counts,
                     std::minus());
    }
  }
  if (layout_.tracks_order) columns.push_back(accumulators_.back()->finish(run).front());
  return columns;
}

}  // namespace kote
