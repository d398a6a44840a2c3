#include <functional>

#include "exec/aggregate/accumulators/compensated_sum.h"
#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

struct WrappingSum {
  uint64_t sum;

  template <class T>
  void add(T value) {
    sum += static_cast<uint64_t>(static_cast<int64_t>(value));
  }
  void merge(const WrappingSum& other) { sum += other.sum; }
};

template <class T>
class IntegerSum final : public StateAccumulator<WrappingSum> {
 public:
  explicit IntegerSum(Type result) : result_(result) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    add_each<T>(groups, arguments[0]);
  }
  void add_to_first(size_t num_rows, Arguments arguments) override {
    states()->merge(vectorized(
        [](const T* values, size_t size) {
          WrappingSum total{};
          for (size_t i = 0; i < size; ++i) total.add(values[i]);
          return total;
        },
        arguments[0].data<T>(), num_rows));
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    return {finish_each<uint64_t>(result_, [](const WrappingSum& state) { return state.sum; })};
  }

 private:
  Type result_;
};

/// Four rows go to four different replicas, so one vector instruction can add them all.
void add_four_at_a_time(CompensatedSum* replicas, const uint32_t* groups, const double* values,
                        size_t count) {
  using Pair [[gnu::vector_size(16)]] = double;
  using Quad [[gnu::vector_size(32)]] = double;
  for (size_t row = 0; row < count; row += 4) {
    std::array<CompensatedSum*, 4> states{};
    for (size_t i = 0; i < 4; ++i) states[i] = replicas + (size_t{groups[row + i]} * 4) + i;
    const Quad even =
        __builtin_shufflevector(load<Pair>(states[0]), load<Pair>(states[2]), 0, 1, 2, 3);
    const Quad odd =
        __builtin_shufflevector(load<Pair>(states[1]), load<Pair>(states[3]), 0, 1, 2, 3);
    Quad sums = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
    Quad errors = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
    Quad added;
    std::memcpy(&added, values + row, sizeof(added));
    add_compensated(sums, errors, added);
    const Quad new_even = __builtin_shufflevector(sums, errors, 0, 4, 2, 6);
    const Quad new_odd = __builtin_shufflevector(sums, errors, 1, 5, 3, 7);
    const auto store = [&](size_t i, Pair pair) { std::memcpy(states[i], &pair, sizeof(pair)); };
    store(0, __builtin_shufflevector(new_even, new_even, 0, 1));
    store(1, __builtin_shufflevector(new_odd, new_odd, 0, 1));
    store(2, __builtin_shufflevector(new_even, new_even, 2, 3));
    store(3, __builtin_shufflevector(new_odd, new_odd, 2, 3));
  }
}

class FloatSum final : public StateAccumulator<CompensatedSum> {
 public:
  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    const double* values = arguments[0].data<double>();
    const size_t done = add_to_replicas(groups.size(), [&](CompensatedSum* replicas, size_t count) {
      vectorized([](auto... all) { add_four_at_a_time(all...); }, replicas, groups.data(), values,
                 count);
    });
    add_in_order(groups, done, [values](CompensatedSum& sum, size_t row) { sum.add(values[row]); });
  }
  void add_to_first(size_t num_rows, Arguments arguments) override {
    states()->add_all(arguments[0].data<double>(), num_rows, std::identity());
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    return {finish_each<double>(kDoubleType, std::mem_fn(&CompensatedSum::value))};
  }
};

}  // namespace

std::unique_ptr<Accumulator> make_sum(Type argument, Type result) {
  return visit_fixed(argument, [&]<class T>(T) -> std::unique_ptr<Accumulator> {
    if constexpr (std::is_integral_v<T>) {
      return std::make_unique<IntegerSum<T>>(result);
    } else {
      return std::make_unique<FloatSum>();  // The plan has cast floats to doubles.
    }
  });
}

}  // namespace kote
