// Crossing between Python and the engine, safely even while another thread forks or exits.
// These take the place of nanobind's own guards, which know of neither.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <mutex>
#include <optional>

#include "exec/pause.h"

namespace kote::python {

/// Lets go of the GIL for a scope of the engine's work.
class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* thread_;
  std::optional<Working> working_;
};

/// Holds the GIL for a scope, on any thread.
class WithGil {
 public:
  WithGil();
  ~WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  Working working_{false};
  PyGILState_STATE before_ = PyGILState_UNLOCKED;
};

/// Whether another thread is shutting Python down, so that this one can never have the GIL again.
bool is_shut_out();

/// A mutex that is held for as long as a query takes. `lock` throws if its holder will never go
/// on, because it was left behind by a fork or stopped by the exit.
class Turns {
 public:
  void lock();
  void unlock() { mutex_.unlock(); }

 private:
  std::timed_mutex mutex_;
  std::atomic<size_t> holder_generation_ = process_generation();
};

/// Call last: its exception translator must be tried first.
void watch_forks_and_exit();

}  // namespace kote::python
