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

  /// Calls `state.add(value)` for each row.
  template <class T>
  void add_each(std::span<const uint32_t> groups, const Vector& values) {
    State* __restrict all = states();
    const T* __restrict in = values.data<T>();
    const size_t size = groups.size();
#pragma GCC unroll 4
    for (size_t i = 0; i < size; ++i) all[groups[i]].add(in[i]);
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
