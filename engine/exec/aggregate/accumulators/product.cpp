#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

/// Unsigned, so that integers of either sign wrap.
template <class T>
struct RunningProduct {
  T product = 1;

  void merge(const RunningProduct& other) { product *= other.product; }
};

template <class T>
class Product final : public StateAccumulator<RunningProduct<T>> {
 public:
  explicit Product(Type result) : result_(result) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    this->add_in_order(groups, 0, [in = arguments[0].data<T>()](auto& state, size_t row) {
      state.product *= in[row];
    });
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    return {
        this->template finish_each<T>(result_, [](const auto& state) { return state.product; })};
  }

 private:
  Type result_;
};

}  // namespace

std::unique_ptr<Accumulator> make_product(Type result) {
  if (result.is_float()) return std::make_unique<Product<double>>(result);
  return std::make_unique<Product<uint64_t>>(result);
}

}  // namespace kote
