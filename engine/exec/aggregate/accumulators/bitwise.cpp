// The AND, OR or XOR of 64-bit words.
#include <functional>

#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

template <class Combine>
struct CombinedBits {
  int64_t bits = std::is_same_v<Combine, std::bit_and<>> ? -1 : 0;

  void add(int64_t value) { bits = Combine()(bits, value); }
  void merge(const CombinedBits& other) { add(other.bits); }
};

template <class Combine>
class Bitwise final : public StateAccumulator<CombinedBits<Combine>> {
 public:
  explicit Bitwise(Type result) : result_(result) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    this->template add_each<int64_t>(groups, arguments[0]);
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    return {
        this->template finish_each<int64_t>(result_, std::mem_fn(&CombinedBits<Combine>::bits))};
  }

 private:
  Type result_;
};

}  // namespace

std::unique_ptr<Accumulator> make_bitwise(const AggregateCall& call) {
  const Type& type = call.column->type;
  if (call.function == "bit_and") return std::make_unique<Bitwise<std::bit_and<>>>(type);
  if (call.function == "bit_or") return std::make_unique<Bitwise<std::bit_or<>>>(type);
  return std::make_unique<Bitwise<std::bit_xor<>>>(type);
}

}  // namespace kote
