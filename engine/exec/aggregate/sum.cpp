#include <functional>

#include "exec/aggregate/compensated_sum.h"
#include "exec/aggregate/state_accumulator.h"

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
  Vector finish() override {
    return finish_each<uint64_t>(result_, [](const WrappingSum& state) { return state.sum; });
  }

 private:
  Type result_;
};

class FloatSum final : public StateAccumulator<CompensatedSum> {
 public:
  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    add_each<double>(groups, arguments[0]);
  }
  void add_to_first(size_t num_rows, Arguments arguments) override {
    states()->add_all(arguments[0].data<double>(), num_rows, std::identity());
  }
  Vector finish() override {
    return finish_each<double>(kDoubleType, std::mem_fn(&CompensatedSum::value));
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
