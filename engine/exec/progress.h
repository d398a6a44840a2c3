#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace kote {

/// How far a run has come, in rows scanned or in some other unit that the whole run shares.
/// Safe for concurrent use.
class Progress {
 public:
  /// Work that has begun. What is left of it counts as done when it is destroyed.
  class Task {
   public:
    Task(Progress& progress, size_t size) : progress_(progress), size_(size) {
      progress.begun_ += size;
    }
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task() { advance(size_ - std::min<size_t>(done_, size_)); }

    void advance(size_t amount) {
      const size_t before = done_.fetch_add(amount, std::memory_order_relaxed);
      // Work that is done over again begins again.
      if (before + amount > size_) progress_.begun_ += std::min(amount, before + amount - size_);
      progress_.done_ += amount;
    }

   private:
    Progress& progress_;
    size_t size_;
    std::atomic<size_t> done_ = 0;
  };

  /// Announces tasks that will begin later, such as reading back rows that were spilled.
  void expect(size_t amount) { expected_ = total() + amount; }

  size_t done() const { return done_; }
  /// Grows if tasks begin that nobody announced.
  size_t total() const { return std::max<size_t>(expected_, begun_); }
  /// Tells one run from another.
  std::chrono::steady_clock::time_point start() const { return start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<size_t> expected_ = 0;
  std::atomic<size_t> begun_ = 0;
  std::atomic<size_t> done_ = 0;
};

}  // namespace kote
