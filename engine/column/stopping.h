// Stopping long work from code that is not handed the run: kernels, waits and serial loops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace kote {

/// Throws if the work that this thread is doing has been stopped. False if nothing watches it.
bool check_current_run();

/// What `check_current_run` calls on this thread from now on, or null. Returns the one before.
const std::function<void()>* exchange_stop_check(const std::function<void()>* check);

/// Checks once for every so many steps of a few nanoseconds.
class StopCounter {
 public:
  void count(size_t steps = 1) {
    steps_ += steps;
    if (steps_ < kStride) [[likely]]
      return;
    steps_ = 0;
    check_current_run();
  }

  /// `compare` for a sort that may be long. Stopping it leaves the values in no defined state.
  auto counting(auto compare) {
    return [this, compare](const auto& a, const auto& b) {
      count();
      return compare(a, b);
    };
  }

 private:
  static constexpr size_t kStride = size_t{1} << 16;

  size_t steps_ = 0;
};

/// Calls `visit` with each number from `begin` up to `end`, and checks between strides of them.
void for_each_stoppably(size_t begin, size_t end, auto visit) {
  constexpr size_t kStride = size_t{1} << 18;
  while (begin < end) {
    for (const size_t stop = std::min(end, begin + kStride); begin < stop; ++begin) visit(begin);
    if (begin < end) check_current_run();
  }
}

}  // namespace kote
