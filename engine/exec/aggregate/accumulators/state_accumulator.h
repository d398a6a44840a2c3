#pragma once

#include "column/growing_array.h"
#include "exec/aggregate/accumulator.h"

namespace kote {

/// An accumulator with a fixed-size `State` for each group, which starts as `State{}` and has
/// `merge(const State&)`.
template <class State>
class StateAccumulator : public Accumulator {
 public:
  void grow_to(size_t num_groups) final { states_.grow_to(num_groups, State{}); }

  void merge(const Accumulator& other, std::span<const uint32_t> from, const uint32_t* to) final {
    const State* theirs = static_cast<const StateAccumulator&>(other).states();
    for (size_t i = 0; i < from.size(); ++i) states_[to[i]].merge(theirs[from[i]]);
  }

 protected:
  State* states() const { return states_.data(); }
  size_t num_groups() const { return states_.size(); }

  static constexpr size_t kReplicas = 4;

  /// With few groups, consecutive rows keep hitting one state and wait for each other. This calls
  /// `fill(replicas, count)` for a multiple of kReplicas rows, row i going to the state at
  /// `group * kReplicas + i % kReplicas`, and returns how many rows that took care of.
  template <class Fill>
  size_t add_to_replicas(size_t num_rows, Fill fill) {
    const size_t num_replicas = num_groups() * kReplicas;
    if (num_replicas > num_rows / 16) return 0;
    const Buffer buffer = Buffer::of<State>(num_replicas);
    auto* replicas = buffer.as<State>();
    std::fill_n(replicas, num_replicas, State{});
    const size_t count = num_rows - (num_rows % kReplicas);
    fill(replicas, count);
    for (size_t i = 0; i < num_replicas; ++i) states_[i / kReplicas].merge(replicas[i]);
    return count;
  }

  /// Calls `add(state, row)` for the rows from `first` on, in order.
  template <class Add>
  void add_in_order(std::span<const uint32_t> groups, size_t first, Add add) {
    State* all = states();
    const size_t size = groups.size();
#pragma GCC unroll 4
    for (size_t row = first; row < size; ++row) add(all[groups[row]], row);
  }

  /// Calls `add(state, row)` for each row, in any order and on any state that merges into its own.
  template <class Add>
  void add_in_any_order(std::span<const uint32_t> groups, Add add) {
    const size_t done = add_to_replicas(groups.size(), [=](State* replicas, size_t count) {
      for (size_t row = 0; row < count; row += kReplicas) {
        for (size_t i = 0; i < kReplicas; ++i)
          add(replicas[(groups[row + i] * kReplicas) + i], row + i);
      }
    });
    add_in_order(groups, done, add);
  }

  /// Calls `state.add(value)` for each row, in any order.
  template <class T>
  void add_each(std::span<const uint32_t> groups, const Vector& values) {
    add_in_any_order(groups,
                     [in = values.data<T>()](State& state, size_t row) { state.add(in[row]); });
  }

  template <class T, class Finish>
  Vector finish_each(Type type, Finish finish) const {
    Vector result = Vector::allocate(type, num_groups());
    for (size_t group = 0; group < num_groups(); ++group)
      result.data<T>()[group] = finish(states_[group]);
    return result;
  }

 private:
  GrowingArray<State> states_;
};

}  // namespace kote
