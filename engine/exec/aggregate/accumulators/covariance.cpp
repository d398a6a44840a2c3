#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "column/cpu.h"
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

/// The sums of `terms(x[i], y[i])`, added in an order that is the same on every processor.
template <class Terms>
std::array<double, 3> sums_over_pairs(const double* x, const double* y, size_t size, Terms terms) {
  constexpr size_t kLanes = 16;
  using Lanes = std::array<std::array<double, kLanes>, 3>;
  const Lanes lanes = vectorized(
      [](const double* xs, const double* ys, size_t count, Terms terms_of) {
        Lanes sums{};
        const auto add = [&](size_t row, size_t lane) {
          const auto [first, second, third] = terms_of(xs[row + lane], ys[row + lane]);
          sums[0][lane] += first;
          sums[1][lane] += second;
          sums[2][lane] += third;
        };
        size_t row = 0;
        for (; row + kLanes <= count; row += kLanes) {
#pragma GCC unroll 1
          for (size_t lane = 0; lane < kLanes; ++lane) add(row, lane);
        }
        for (; row < count; ++row) add(row, 0);
        return sums;
      },
      x, y, size, terms);
  const auto total = [&](size_t n) {
    return std::accumulate(lanes[n].begin(), lanes[n].end(), 0.0);
  };
  return {total(0), total(1), total(2)};
}

class Covariance final : public StateAccumulator<CoMoments> {
 public:
  explicit Covariance(const AggregateCall& call) : call_(call) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    add_in_any_order(groups, [x = arguments[0].data<double>(), y = arguments[1].data<double>()](
                                 CoMoments& state, size_t row) { state.add(x[row], y[row]); });
  }
  void add_to_first(size_t num_rows, Arguments arguments) override {
    const double* xs = arguments[0].data<double>();
    const double* ys = arguments[1].data<double>();
    const auto count = static_cast<double>(num_rows);
    const auto sums = sums_over_pairs(xs, ys, num_rows, [x0 = *xs, y0 = *ys](double x, double y) {
      return std::array{x - x0, y - y0, 0.0};
    });
    Moments x{*xs, count, sums[0] / count, 0};
    Moments y{*ys, count, sums[1] / count, 0};
    const auto squares = sums_over_pairs(xs, ys, num_rows, [x, y](double x_value, double y_value) {
      const double x_distance = (x_value - x.origin) - x.mean;
      const double y_distance = (y_value - y.origin) - y.mean;
      return std::array{x_distance * x_distance, y_distance * y_distance, x_distance * y_distance};
    });
    x.squares = squares[0];
    y.squares = squares[1];
    states()->merge({x, y, squares[2]});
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
