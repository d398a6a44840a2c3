#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

struct Tally {
  int64_t count;

  void merge(const Tally& other) { count += other.count; }
};

class Count final : public StateAccumulator<Tally> {
 public:
  void add(std::span<const uint32_t> groups, Arguments /*arguments*/) override {
    add_in_any_order(groups, [](Tally& tally, size_t) { ++tally.count; });
  }
  void add_to_first(size_t num_rows, Arguments /*arguments*/) override {
    states()->count += static_cast<int64_t>(num_rows);
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    return {finish_each<int64_t>(kInt64Type, [](const Tally& tally) { return tally.count; })};
  }
};

}  // namespace

std::unique_ptr<Accumulator> make_count() { return std::make_unique<Count>(); }

}  // namespace kote
