// Values estimated from the rows around them. Each goes through the rows in order, with a state
// for each partition, and rounds as a plain loop does.
#include <cmath>

#include "column/growing_array.h"
#include "exec/window/functions.h"

namespace kote {
namespace {

constexpr double kNoEstimate = sentinel<double>();

struct Decay {
  /// What is left of a weight after one row.
  double retention;
  double new_weight;
  /// Whether the past keeps the sum of its weights. Otherwise it counts as one row.
  bool accumulates;
  bool skips_gaps;
};

struct DecayingMean {
  double mean = kNoEstimate;
  double weight = 1;

  void start(double value) { mean = value; }
  void age(const Decay& decay) { weight *= decay.retention; }
  void add(double value, const Decay& decay) {
    const double total = weight + decay.new_weight;
    if (mean != value) mean = ((weight * mean) + (decay.new_weight * value)) / total;
    weight = decay.accumulates ? total : 1;
  }
  double result() const { return mean; }
};

struct DecayingVariance {
  DecayingMean center;
  double variance = 0;
  double weights = 1;
  double squared_weights = 1;

  void start(double value) { center.start(value); }
  void age(const Decay& decay) {
    center.age(decay);
    weights *= decay.retention;
    squared_weights *= decay.retention * decay.retention;
  }
  void add(double value, const Decay& decay) {
    const DecayingMean before = center;
    center.add(value, decay);
    const double total = before.weight + decay.new_weight;
    const double drift = before.mean - center.mean;
    const double distance = value - center.mean;
    variance = ((before.weight * (variance + (drift * drift))) +
                (decay.new_weight * (distance * distance))) /
               total;
    weights += decay.new_weight;
    squared_weights += decay.new_weight * decay.new_weight;
    if (decay.accumulates) return;
    weights /= total;
    squared_weights /= total * total;
  }
  double result() const {
    const double square = weights * weights;
    return square > squared_weights ? (square / (square - squared_weights)) * variance
                                    : kNoEstimate;
  }
};

template <class Estimate>
void decay_rows(const WindowCall& call, const Partitions& partitions, const double* in, double* out,
                Run& run) {
  struct State {
    Estimate estimate;
    size_t count = 0;
  };
  const auto flag = [&](size_t i) { return *call.arguments[i]->literal.data<uint8_t>() != 0; };
  const Decay decay{1 - call.parameter, flag(1) ? 1 : call.parameter, flag(1), flag(2)};
  const auto min_count = std::max<size_t>(call.frame.min_count, 1);
  GrowingArray<State> states;
  states.grow_to(partitions.count(), State{});
  partitions.for_each_row(false, run, [=, all = states.data()](size_t row, size_t part) {
    auto& [estimate, count] = all[part];
    const double value = in[row];
    const bool is_present = !std::isnan(value);
    if (count == 0) {
      estimate.start(value);
    } else if (is_present || !decay.skips_gaps) {
      estimate.age(decay);
      if (is_present) estimate.add(value, decay);
    }
    count += is_present ? 1 : 0;
    out[row] = count < min_count ? kNoEstimate : estimate.result();
  });
}

/// A present value, and how many rows away it is.
struct Anchor {
  double value = kNoEstimate;
  uint32_t distance = 0;
};

double on_line_between(Anchor before, Anchor after) {
  if (std::isnan(before.value)) return after.value;
  if (std::isnan(after.value)) return before.value;
  const double slope = (after.value - before.value) / (before.distance + after.distance);
  const double forward = (slope * before.distance) + before.value;
  if (!std::isnan(forward)) return forward;
  // Next to an infinity, only one end gives a number.
  const double backward = after.value - (slope * after.distance);
  return std::isnan(backward) && before.value == after.value ? before.value : backward;
}

void interpolate_rows(const Partitions& partitions, const double* in, double* out, Run& run) {
  const Buffer buffer = Buffer::of<uint32_t>(partitions.num_rows());
  auto* distances = buffer.as<uint32_t>();
  const auto visit_gaps = [&](bool backward, auto visit) {
    GrowingArray<Anchor> anchors;
    anchors.grow_to(partitions.count(), Anchor{});
    partitions.for_each_row(backward, run, [=, all = anchors.data()](size_t row, size_t part) {
      if (std::isnan(in[row])) {
        ++all[part].distance;
        visit(row, all[part]);
      } else {
        all[part] = {in[row], 0};
        out[row] = in[row];
      }
    });
  };
  visit_gaps(true, [=](size_t row, Anchor after) {
    out[row] = after.value;
    distances[row] = after.distance;
  });
  visit_gaps(false, [=](size_t row, Anchor before) {
    out[row] = on_line_between(before, {out[row], distances[row]});
  });
}

}  // namespace

Vector smoothed(const WindowCall& call, const Partitions& partitions, const Vector& values,
                Run& run) {
  Vector results = Vector::allocate(kDoubleType, values.size());
  const auto* in = values.data<double>();
  auto* out = results.data<double>();
  if (call.function == "smooth_gaps") {
    interpolate_rows(partitions, in, out, run);
  } else if (call.function == "smooth_mean") {
    decay_rows<DecayingMean>(call, partitions, in, out, run);
  } else {
    decay_rows<DecayingVariance>(call, partitions, in, out, run);
  }
  return results;
}

}  // namespace kote
