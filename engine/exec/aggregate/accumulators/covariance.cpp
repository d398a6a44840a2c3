#include <algorithm>
#include <cmath>

#include "exec/aggregate/accumulators/moments.h"
#include "exec/aggregate/accumulators/state_accumulator.h"

namespace kote {
namespace {

struct CoMoments {
  Moments x;
  Moments y;
  double products;

  void add(double x_value, double y_value) {
    const double x_distance = x.add(x_value);
    y.add(y_value);
    products += x_distance * ((y_value - y.origin) - y.mean);
  }

  void merge(const CoMoments& other) {
    if (x.count != 0 && other.x.count != 0) {
      products += x.distance_to(other.x) * y.distance_to(other.y) * x.count *
                  (other.x.count / (x.count + other.x.count));
    }
    products += other.products;
    x.merge(other.x);
    y.merge(other.y);
  }

  double covariance(double ddof) const {
    return x.count > 0 && x.count > ddof ? products / (x.count - ddof) : sentinel<double>();
  }
  double correlation() const {
    const double spread = std::sqrt(x.squares * y.squares);
    return spread != 0 ? std::clamp(products / spread, -1.0, 1.0) : sentinel<double>();
  }
};

class Covariance final : public StateAccumulator<CoMoments> {
 public:
  explicit Covariance(const AggregateCall& call) : call_(call) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    add_in_any_order(groups, [x = arguments[0].data<double>(), y = arguments[1].data<double>()](
                                 CoMoments& state, size_t row) { state.add(x[row], y[row]); });
  }
  std::vector<Vector> finish(Run& /*run*/) override {
    const bool is_correlation = call_.function == "corr";
    return {finish_each<double>(kDoubleType, [&](const CoMoments& state) {
      return is_correlation ? state.correlation() : state.covariance(call_.parameter);
    })};
  }

 private:
  const AggregateCall& call_;
};

}  // namespace

std::unique_ptr<Accumulator> make_covariance(const AggregateCall& call) {
  return std::make_unique<Covariance>(call);
}

}  // namespace kote
