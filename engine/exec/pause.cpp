#include "exec/pause.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace kote {
namespace {

// Pauses are rare, and polling leaves no lock of its own for a child to inherit.
constexpr std::chrono::microseconds kNap{500};
constexpr std::chrono::milliseconds kPatience{500};

std::atomic<size_t> num_working = 0;
std::atomic<size_t> num_pauses = 0;
std::atomic<size_t> generation = 0;
thread_local bool this_thread_works = false;
thread_local bool this_thread_pauses = false;

bool must_wait() { return num_pauses != 0 && !this_thread_pauses; }

void set_working(bool works) {
  if (works == this_thread_works) return;
  this_thread_works = works;
  if (!works) {
    --num_working;
    return;
  }
  // Counted first, so that a pause either sees this thread or is seen by it.
  for (++num_working; must_wait(); ++num_working) {
    --num_working;
    while (must_wait()) std::this_thread::sleep_for(kNap);
  }
}

}  // namespace

Working::Working(bool is_working) : was_working_(this_thread_works) { set_working(is_working); }

Working::~Working() { set_working(was_working_); }

void pause_point() {
  if (!must_wait() || !this_thread_works) return;
  set_working(false);
  set_working(true);
}

void pause_other_threads() {
  this_thread_pauses = true;
  ++num_pauses;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (num_working != 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kNap);
  }
}

void resume_other_threads() {
  if (std::exchange(this_thread_pauses, false)) --num_pauses;
}

void resume_in_child() {
  this_thread_pauses = false;
  num_pauses = 0;
  num_working = 0;
  ++generation;
}

size_t process_generation() { return generation; }

}  // namespace kote
