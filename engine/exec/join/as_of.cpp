#include "exec/join/as_of.h"

#include <algorithm>

#include "column/gather.h"
#include "column/missing.h"

namespace kote {
namespace {

/// For `low <= high`, without overflow.
template <class T>
auto time_between(T low, T high) {
  if constexpr (std::is_floating_point_v<T>) {
    return high - low;
  } else {
    return static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  }
}

/// Where in `times`, which ascend, the match of `time` is; `times.size()` if there is none.
template <class T>
size_t nearest_place(std::span<const T> times, T time, AsOf how) {
  const auto count_below = [&](bool or_equal) -> size_t {
    return (or_equal ? std::ranges::upper_bound(times, time)
                     : std::ranges::lower_bound(times, time)) -
           times.begin();
  };
  const size_t none = times.size();
  const size_t after =
      how.direction == AsOf::Direction::kBackward ? none : count_below(!how.allows_equal);
  const size_t num_before =
      how.direction == AsOf::Direction::kForward ? 0 : count_below(how.allows_equal);
  if (num_before == 0) return after;
  const size_t before = num_before - 1;
  return after == none || time_between(times[before], time) <= time_between(time, times[after])
             ? before
             : after;
}

}  // namespace

ExprPtr nearest_row(const ExprPtr& key, const ExprPtr& left_time, const Vector& right_times,
                    std::shared_ptr<const Matches> matches, AsOf how) {
  Vector times = gather(right_times, matches->rows());
  const auto kernel = [times = std::move(times), matches = std::move(matches), how](
                          Arguments in, const Type& type) {
    const Vector keys = flatten(in[0]);
    const Vector wanted = flatten(in[1]);
    const Buffer is_missing = missing_flags(wanted);
    Vector found = Vector::allocate(type, keys.size());
    visit_fixed(wanted.type(), [&]<class T>(T) {
      for (size_t i = 0; i < keys.size(); ++i) {
        const RowRange range =
            matches->range_of(is_missing && is_missing.as()[i] != 0 ? -1 : keys.data<int64_t>()[i]);
        const size_t place = nearest_place<T>({times.data<T>() + range.begin, range.size()},
                                              wanted.data<T>()[i], how);
        found.data<int64_t>()[i] =
            place == range.size() ? -1 : int64_t{matches->rows()[range.begin + place]};
      }
    });
    return found;
  };
  return call(std::make_shared<const Function>(
                  Function{.name = "nearest_row",
                           .result_type = [](ArgumentTypes) { return kInt64Type; },
                           .kernel = kernel,
                           .reads_masks = true}),
              {key, left_time});
}

}  // namespace kote
