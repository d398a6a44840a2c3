#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "exec/progress.h"
#include "plan/optimizer.h"

namespace kote {

struct Settings {
  size_t threads = 1;
  /// Rows that a thread takes at a time from memory. From a file it takes up to eight times that.
  size_t morsel_rows = size_t{1} << 17;
  /// Rows that pass through a pipeline together, few enough to stay in cache.
  size_t batch_rows = size_t{1} << 13;
  Switches disabled;

  bool is_on(std::string_view name) const { return !disabled.contains(name); }
};

/// The fast paths that Settings can turn off, besides the optimizer's rules.
inline constexpr std::string_view kComputeOnDictionaries = "compute_on_dictionaries";
inline constexpr std::string_view kFilterByThreshold = "filter_by_threshold";
inline constexpr std::string_view kPartitionRows = "partition_rows";
inline constexpr std::string_view kIndexKeysDirectly = "index_keys_directly";
inline constexpr std::string_view kFilterByJoinKeys = "filter_by_join_keys";
inline constexpr std::string_view kAggregateRuns = "aggregate_runs";
inline constexpr std::string_view kAggregateByFirstRows = "aggregate_by_first_rows";
inline constexpr std::array kFastPaths{kComputeOnDictionaries, kFilterByThreshold, kPartitionRows,
                                       kIndexKeysDirectly,     kFilterByJoinKeys,  kAggregateRuns,
                                       kAggregateByFirstRows};

struct OperatorFigures {
  size_t rows = 0;
  size_t bytes = 0;
  /// Summed over threads.
  std::chrono::nanoseconds time{0};
};

/// One execution of a plan. Every method may be called from any of its threads.
class Run {
 public:
  using Poll = std::function<void(const Progress&)>;

  /// `poll` is called now and then on the thread that made the run, and may throw to stop it.
  explicit Run(Settings settings, Poll poll = {}, bool is_measured = false);
  /// Polls on this thread from now on. Only while no task is running.
  void move_to_this_thread() { owner_ = std::this_thread::get_id(); }

  const Settings& settings() const { return settings_; }

  /// Runs `task(0)` to `task(count - 1)` on up to `settings().threads` threads, this one among
  /// them, starting them in order. The first exception stops the run and is thrown from here.
  void parallel_for(size_t count, const std::function<void(size_t)>& task);
  /// The same, over consecutive ranges that cover `num_rows`.
  void parallel_for_rows(size_t num_rows, const std::function<void(RowRange)>& task);

  /// Throws if the run has been stopped. Long tasks call this often.
  void check_stop();

  Progress& progress() { return progress_; }

  /// Says that `root` gives the user's answer. Only before any task runs.
  void expect_answer(const Plan& root);
  /// What a row of the answer takes at least, if the answer has as many rows as `node`; else 0.
  size_t answer_row_bytes(const Plan& node) const;

  void count_bytes(size_t bytes) { bytes_read_ += bytes; }
  size_t bytes_read() const { return bytes_read_; }

  bool is_measured() const { return is_measured_; }
  void add_figures(const Plan& node, const OperatorFigures& figures);
  OperatorFigures figures_of(const Plan& node);

 private:
  void stop(std::exception_ptr cause);

  Settings settings_;
  Poll poll_;
  Progress progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;
  bool is_measured_;
  size_t answer_row_bytes_ = 0;
  std::vector<uint64_t> answer_lineages_;
  std::atomic<size_t> bytes_read_ = 0;
  std::atomic<bool> is_stopped_ = false;

  std::mutex mutex_;
  std::exception_ptr failure_;
  std::unordered_map<uint64_t, OperatorFigures> figures_;
};

}  // namespace kote
