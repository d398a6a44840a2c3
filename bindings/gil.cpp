#include "gil.h"

#include <unistd.h>

#include <chrono>
#include <thread>

#include "column/error.h"
#include "python_values.h"

namespace kote::python {
namespace {

constexpr std::chrono::milliseconds kTurnPatience{10};

std::atomic<std::thread::id> exiting_thread;

/// Python ends a thread that wants the GIL during shutdown by unwinding its stack, which aborts the
/// process at the first `noexcept` or `catch (...)`. Such a thread sleeps here instead.
[[noreturn]] void sleep_until_exit() {
  while (true) pause();
}

}  // namespace

bool is_shut_out() {
  if (Py_IsInitialized() != 0) return false;
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

WithoutGil::WithoutGil() : thread_(PyEval_SaveThread()) { working_.emplace(true); }

WithoutGil::~WithoutGil() {
  working_.reset();
  if (is_shut_out()) sleep_until_exit();
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    sleep_until_exit();
  }
}

WithGil::WithGil() {
  if (is_shut_out()) sleep_until_exit();
  try {
    before_ = PyGILState_Ensure();
  } catch (...) {
    sleep_until_exit();
  }
}

WithGil::~WithGil() {
  if (is_shut_out()) sleep_until_exit();
  PyGILState_Release(before_);
}

void Turns::lock() {
  // A wait by the steady clock is one that GCC 12's ThreadSanitizer does not see.
  while (!mutex_.try_lock_until(std::chrono::system_clock::now() + kTurnPatience)) {
    pause_point();
    // A holder in this process may not have signed yet, so look twice.
    if (holder_generation_ == process_generation() && Py_IsInitialized() != 0) continue;
    if (mutex_.try_lock_until(std::chrono::system_clock::now() + kTurnPatience)) break;
    if (holder_generation_ != process_generation() || Py_IsInitialized() == 0) {
      fail<SourceError>(
          "another thread was reading this result when the process forked or "
          "began to exit; run the query again");
    }
  }
  holder_generation_ = process_generation();
}

void watch_forks_and_exit() {
  using namespace nb::literals;
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function(&pause_other_threads),
      "after_in_parent"_a = nb::cpp_function(&resume_other_threads),
      "after_in_child"_a = nb::cpp_function(&resume_in_child));
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function([] { exiting_thread = std::this_thread::get_id(); }));
  // Static destructors come next, Arrow's among them.
  Py_AtExit(&pause_other_threads);
  // For a thread that is ended inside a function that C++ has called.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    if (is_shut_out()) sleep_until_exit();
    std::rethrow_exception(thrown);
  });
}

}  // namespace kote::python
