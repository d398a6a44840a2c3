// Rows are sorted by partition and value. A row's rank then follows from the run of ties around it.
#include "column/missing.h"
#include "column/stopping.h"
#include "exec/sort/sort.h"
#include "exec/window/functions.h"

namespace kote {
namespace {

/// For each place in `order`, whether its value differs from the one before. Missing values tie.
Buffer value_changes(const Vector& values, std::span<const int64_t> order, Run& run) {
  Buffer changes = Buffer::allocate(order.size());
  run.parallel_for_rows(order.size(), [&](RowRange places) {
    const size_t first = std::max<size_t>(places.begin, 1) - 1;
    const Vector sorted = flatten(gather(values, order.subspan(first, places.end - first)));
    const Buffer flags = missing_flags(sorted);
    const uint8_t* missing = flags.as();
    uint8_t* out = changes.as() + first;
    visit_type(sorted.type(), [&]<class T>(T) {
      const T* in = sorted.data<T>();
      for (size_t i = 1; i < sorted.size(); ++i) {
        bool differs = in[i] != in[i - 1];
        if constexpr (std::is_floating_point_v<T>)
          differs &= !is_sentinel(in[i]) || !is_sentinel(in[i - 1]);
        const bool has_missing = missing != nullptr && (missing[i] | missing[i - 1]) != 0;
        out[i] = has_missing ? missing[i] != missing[i - 1] : differs;
      }
    });
  });
  return changes;
}

}  // namespace

Vector rank_within(const WindowCall& call, const Partitions& partitions, const Vector& values,
                   Run& run) {
  const size_t size = values.size();
  std::vector<SortColumn> keys{{values, call.order}};
  if (partitions.count() > 1) keys.insert(keys.begin(), {partitions.numbers(), {}});
  const Vector sorted = sort_order(std::move(keys), size, run);
  const std::span<const int64_t> order(sorted.data<int64_t>(), size);
  const Buffer changes =
      call.function == "rank_first" ? Buffer() : value_changes(values, order, run);
  const Buffer starts = partitions.starts();

  const bool is_dense = call.function == "rank_dense";
  // How far a run's rank lies from its first place towards its last.
  double share = call.function == "rank_max" ? 1 : 0;
  if (call.function == "rank_average") share = 0.5;
  Vector ranks = Vector::allocate(kDoubleType, size);
  // Finding the runs is cheap beside the scattered writes, so every task finds them all from the
  // start of a partition, and writes only its own places.
  const size_t num_tasks =
      std::min(run.settings().threads, 1 + (size / run.settings().morsel_rows));
  run.parallel_for(num_tasks, [&](size_t task) {
    const RowRange own{task * size / num_tasks, (task + 1) * size / num_tasks};
    const auto* first = starts.as<const uint32_t>();
    const uint8_t* is_new = changes.as();
    auto* out = ranks.data<double>();
    StopCounter counter;
    for (const uint32_t* start = std::upper_bound(first, first + partitions.count(), own.begin) - 1;
         *start < own.end; ++start) {
      double num_runs = 0;
      for (size_t begin = start[0], end = 0; begin < std::min<size_t>(start[1], own.end);
           begin = end) {
        end = begin + 1;
        while (is_new != nullptr && end < start[1] && is_new[end] == 0) ++end;
        num_runs += 1;
        counter.count(end - begin);
        const double rank = is_dense ? num_runs
                                     : static_cast<double>(begin - start[0] + 1) +
                                           (share * static_cast<double>(end - begin - 1));
        for (size_t place = std::max(begin, own.begin); place < std::min(end, own.end); ++place)
          out[order[place]] = rank;
      }
    }
  });
  return ranks;
}

}  // namespace kote
