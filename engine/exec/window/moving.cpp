// Aggregates over each row's frame. Rows are laid out by partition, so that frames only ever move
// forward, from one partition into the next too. Each thread slides over a stretch of its own.
#include <algorithm>
#include <limits>

#include "exec/aggregate/accumulators/moments.h"
#include "exec/sort/sort.h"
#include "exec/window/functions.h"
#include "exec/window/sliding_aggregate.h"
#include "exec/window/sliding_quantile.h"
#include "exec/window/sliding_total.h"

namespace kote {
namespace {

constexpr double kNoResult = sentinel<double>();

template <class Beats>
struct MovingExtreme {
  double count = 0;
  double best = std::numeric_limits<double>::infinity() * (Beats()(0, 1) ? 1 : -1);

  void add(double value) { merge({1, value}); }
  void merge(const MovingExtreme& other) {
    count += other.count;
    best = Beats()(other.best, best) ? other.best : best;
  }
};

/// Follows one end of the frame through the rows of a partition.
class FrameEnd {
 public:
  /// For the last row of the frame, `past` is 1 and `at` gives the row after it.
  FrameEnd(FrameBound bound, int64_t past, const int64_t* axis, RowRange partition)
      : bound_(bound), past_(past), axis_(axis), partition_(partition), place_(partition.begin) {}

  size_t at(size_t row) {
    using enum FrameBound::Unit;
    if (bound_.unit == kUnbounded) return past_ == 0 ? partition_.begin : partition_.end;
    if (bound_.unit == kRows) {
      const auto reach = static_cast<int64_t>(partition_.size());
      return std::clamp(
          static_cast<int64_t>(row) + std::clamp(bound_.offset, -reach, reach) + past_,
          static_cast<int64_t>(partition_.begin), static_cast<int64_t>(partition_.end));
    }
    const __int128 limit = __int128{axis_[row]} + bound_.offset + past_;
    while (place_ < partition_.end && axis_[place_] < limit) ++place_;
    return place_;
  }

 private:
  FrameBound bound_;
  int64_t past_;
  const int64_t* axis_;
  RowRange partition_;
  size_t place_;
};

/// The arguments, laid out by partition.
struct FramedRows {
  const WindowCall& call;
  const double* values;
  const int64_t* axis;
  std::span<const uint32_t> starts;
  /// Each place's original row, or null if none has moved.
  const int64_t* rows;
  double* results;

  template <class Slider, class Finish, class... Parameters>
  void slide(RowRange own, Run& run, Finish finish, Parameters... parameters) const {
    Slider slider(values, parameters...);
    const auto min_count = static_cast<double>(call.frame.min_count);
    for (auto start = std::ranges::upper_bound(starts, own.begin) - 1; *start < own.end; ++start) {
      const RowRange partition{start[0], start[1]};
      FrameEnd first(call.frame.first, 0, axis, partition);
      FrameEnd last(call.frame.last, 1, axis, partition);
      const size_t end = std::min(own.end, partition.end);
      for (size_t place = std::max(own.begin, partition.begin); place < end; ++place) {
        if (place % 65536 == 0) run.check_stop();
        const size_t begin = first.at(place);
        const auto state = slider.move_to({begin, std::max(begin, last.at(place))});
        results[rows != nullptr ? rows[place] : static_cast<int64_t>(place)] =
            state.count < min_count ? kNoResult : finish(state);
      }
    }
  }

  void compute(RowRange own, Run& run) const {
    const auto best = [](const auto& state) { return state.count == 0 ? kNoResult : state.best; };
    if (call.function == "moving_sum") {
      slide<SlidingTotal>(own, run, [](const auto& s) { return s.total(); });
    } else if (call.function == "moving_mean") {
      slide<SlidingTotal>(own, run, [](const auto& s) { return s.mean(); });
    } else if (call.function == "moving_min") {
      slide<SlidingAggregate<MovingExtreme<std::less<>>>>(own, run, best);
    } else if (call.function == "moving_max") {
      slide<SlidingAggregate<MovingExtreme<std::greater<>>>>(own, run, best);
    } else if (call.function == "moving_var") {
      slide<SlidingAggregate<Moments>>(own, run, [ddof = call.parameter](const Moments& s) {
        return s.count > ddof ? s.squares / (s.count - ddof) : kNoResult;
      });
    } else if (call.function == "moving_median") {
      slide<SlidingQuantile>(own, run, [](const auto& s) { return s.midpoint(); }, 0.5);
    } else {
      slide<SlidingQuantile>(own, run, [](const auto& s) { return s.linear(); }, call.parameter);
    }
  }
};

}  // namespace

Vector moving(const WindowCall& call, const Partitions& partitions,
              std::span<const Vector> arguments, Run& run) {
  const size_t size = partitions.num_rows();
  const Buffer starts = partitions.starts();
  std::vector<Vector> columns(arguments.begin(), arguments.end());
  Buffer rows;
  if (partitions.count() > 1) {
    rows = partitions.rows_by_partition(starts, run);
    columns = gather_columns(std::move(columns), {rows.as<int64_t>(), size}, run).vectors;
  }
  Vector results = Vector::allocate(kDoubleType, size);
  const FramedRows framed{call,
                          columns.front().data<double>(),
                          call.frame.has_axis() ? columns.back().data<int64_t>() : nullptr,
                          {starts.as<uint32_t>(), partitions.count() + 1},
                          rows.as<int64_t>(),
                          results.data<double>()};
  const size_t num_tasks =
      std::min(run.settings().threads, 1 + (size / run.settings().morsel_rows));
  // A total's rounding depends on the rows before its frame, so its partitions are not cut.
  const bool is_total = call.function == "moving_sum" || call.function == "moving_mean";
  const auto border = [&](size_t task) -> size_t {
    const size_t even = task * size / num_tasks;
    return is_total ? *std::ranges::lower_bound(framed.starts, even) : even;
  };
  run.parallel_for(num_tasks, [&](size_t task) {
    if (border(task) < border(task + 1)) framed.compute({border(task), border(task + 1)}, run);
  });
  return results;
}

}  // namespace kote
