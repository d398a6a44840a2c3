#pragma once

#include <chrono>
#include <utility>

#include "exec/run.h"

namespace kote {

/// In a measured run, charges this thread's time to a plan node while it is in scope. An inner
/// stopwatch pauses the outer one, so each moment is charged once.
class Stopwatch {
 public:
  Stopwatch(Run& run, const Plan& node) : run_(run), node_(node) {
    if (!run_.is_measured()) return;
    outer_ = std::exchange(innermost, this);
    if (outer_ != nullptr) outer_->charge();
    start_ = Clock::now();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (!run_.is_measured()) return;
    charge();
    innermost = outer_;
    if (outer_ != nullptr) outer_->start_ = Clock::now();
  }

  /// The node that this thread is working for, if it is being timed.
  static const Plan* current_node() { return innermost != nullptr ? &innermost->node_ : nullptr; }

 private:
  using Clock = std::chrono::steady_clock;

  void charge() { run_.add_figures(node_, {.time = Clock::now() - start_}); }

  static inline thread_local Stopwatch* innermost = nullptr;

  Run& run_;
  const Plan& node_;
  Stopwatch* outer_ = nullptr;
  Clock::time_point start_;
};

}  // namespace kote
