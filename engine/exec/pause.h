// Bringing the engine's threads to rest, before a fork or the end of the process.
//
// A paused thread is between two batches. It holds no lock that outlives its run, whether ours,
// Arrow's or the C++ library's, so a child finds every shared structure whole and free.
#pragma once

#include <cstddef>

namespace kote {

/// Says, for a scope, whether this thread runs the engine's code. Starting to waits out a pause.
class Working {
 public:
  explicit Working(bool is_working);
  ~Working();
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;

 private:
  bool was_working_;
};

/// Waits out a pause. The caller must hold no lock that another run could want.
void pause_point();

/// Returns once no other thread is working, or has had ample time to stop: one that has not is
/// waiting for a pipe, or for a paused thread of its own run.
void pause_other_threads();
void resume_other_threads();
void resume_in_child();

/// How many forks lie between the first process and this one.
size_t process_generation();

}  // namespace kote
