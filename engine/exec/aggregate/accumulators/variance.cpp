#include "exec/aggregate/accumulators/compensated_sum.h"
#include "exec/aggregate/accumulators/moments.h"
#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

class Variance final : public StateAccumulator<Moments> {
 public:
  explicit Variance(double ddof) : ddof_(ddof) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    add_each<double>(groups, arguments[0]);
  }

  void add_to_first(size_t num_rows, Arguments arguments) override {
    const double* values = arguments[0].data<double>();
    const double origin = values[0];
    const auto count = static_cast<double>(num_rows);
    CompensatedSum sum{};
    sum.add_all(values, num_rows, [origin](double value) { return value - origin; });
    const double mean = sum.value() / count;
    CompensatedSum squares{};
    squares.add_all(values, num_rows, [origin, mean](double value) {
      const double distance = (value - origin) - mean;
      return distance * distance;
    });
    states()->merge({origin, count, mean, squares.value()});
  }

  std::vector<Vector> finish(Run& /*run*/) override {
    return {finish_each<double>(kDoubleType, [&](const Moments& moments) {
      const bool is_defined = moments.count > 0 && moments.count > ddof_;
      return is_defined ? moments.squares / (moments.count - ddof_) : sentinel<double>();
    })};
  }

 private:
  double ddof_;
};

}  // namespace

std::unique_ptr<Accumulator> make_variance(double ddof) { return std::make_unique<Variance>(ddof); }

}  // namespace kote
