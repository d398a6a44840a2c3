#include "exec/thread_pool.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "exec/pause.h"

namespace kote {
namespace {

using namespace std::chrono_literals;

/// Waking a sleeping thread takes about this long, and a query's next phase usually comes sooner.
constexpr auto kSpinTime = 100us;
constexpr auto kWaitSlice = 20ms;
/// The default is as little as 128 KiB on some systems, too little for the deepest expression.
constexpr size_t kStackBytes = size_t{8} << 20;

template <class Condition>
void spin_until(Condition is_met) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!is_met() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

class ThreadPool {
 public:
  /// Never destroyed. A forked child has none of its threads, and so starts a new one.
  static ThreadPool& instance() {
    static ThreadPool* pool = [] {
      pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool; });
      return new ThreadPool;
    }();
    return *pool;
  }

  void run(size_t num_helpers, const std::function<void()>& work,
           const std::function<void()>& while_waiting) {
    Job job{&work, num_helpers};
    {
      const std::scoped_lock lock(mutex_);
      grow_to(num_helpers);
      open_jobs_.push_back(&job);
      has_open_jobs_ = true;
    }
    for (size_t i = 0; i < num_helpers; ++i) job_opened_.notify_one();
    work();

    std::unique_lock lock(mutex_);
    close(job);
    const auto is_finished = [&] { return job.active_helpers == 0; };
    lock.unlock();
    spin_until(is_finished);
    lock.lock();
    while (!helper_left_.wait_for(lock, kWaitSlice, is_finished)) {
      lock.unlock();
      while_waiting();
      lock.lock();
    }
  }

 private:
  struct Job {
    const std::function<void()>* work;
    size_t vacancies;
    std::atomic<size_t> active_helpers = 0;
  };

  void grow_to(size_t num_threads) {
    if (num_threads_ >= num_threads) return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    const auto start = [](void* pool) -> void* { static_cast<ThreadPool*>(pool)->serve(); };
    // If one cannot be started, the threads that there are will do the work.
    pthread_t thread{};
    while (num_threads_ < num_threads && pthread_create(&thread, &attributes, start, this) == 0) {
      ++num_threads_;
    }
    pthread_attr_destroy(&attributes);
  }

  void close(Job& job) {
    open_jobs_.remove(&job);
    has_open_jobs_ = !open_jobs_.empty();
  }

  [[noreturn]] void serve() {
    while (true) {
      spin_until([&] { return has_open_jobs_.load(); });
      std::unique_lock lock(mutex_);
      job_opened_.wait(lock, [&] { return !open_jobs_.empty(); });
      Job& job = *open_jobs_.front();
      ++job.active_helpers;
      if (--job.vacancies == 0) close(job);
      lock.unlock();
      {
        const Working working(true);
        (*job.work)();
      }
      lock.lock();
      if (--job.active_helpers == 0) helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_opened_;
  std::condition_variable helper_left_;
  std::list<Job*> open_jobs_;
  std::atomic<bool> has_open_jobs_ = false;
  size_t num_threads_ = 0;
};

}  // namespace

void run_with_helpers(size_t num_helpers, const std::function<void()>& work,
                      const std::function<void()>& while_waiting) {
  if (num_helpers == 0) return work();
  ThreadPool::instance().run(num_helpers, work, while_waiting);
}

}  // namespace kote
