#include "exec/run.h"

#include <algorithm>
#include <unordered_set>

#include "column/stopping.h"
#include "exec/pause.h"
#include "exec/stopwatch.h"
#include "exec/thread_pool.h"

namespace kote {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

/// Unwinds a task whose run has failed elsewhere.
struct Stopped : std::exception {};

}  // namespace

Run::Run(Settings settings, Poll poll, bool is_measured)
    : settings_(std::move(settings)),
      poll_(std::move(poll)),
      next_poll_(progress_.start() + kPollInterval),
      is_measured_(is_measured) {}

void Run::expect_answer(const Plan& root) {
  std::unordered_set<const Expr*> seen;
  for (const ExprPtr& value : root.exprs()) {
    if (seen.insert(value.get()).second)
      answer_row_bytes_ += value->type.is_string() ? sizeof(int64_t) : value->type.width();
  }
  const auto keeps_every_row = [](const Plan& node) {
    return node.as<Project>() || node.as<Sort>() || node.as<Cache>() || node.as<NumberRows>() ||
           node.as<Window>() || node.as<Fetch>();
  };
  for (const Plan* node = &root; keeps_every_row(*node); node = &node->input())
    answer_lineages_.push_back(node->input().lineage());
}

size_t Run::answer_row_bytes(const Plan& node) const {
  return std::ranges::count(answer_lineages_, node.lineage()) != 0 ? answer_row_bytes_ : 0;
}

void Run::check_stop() {
  pause_point();
  if (is_stopped_.load(std::memory_order_relaxed)) throw Stopped();
  if (!poll_ || std::this_thread::get_id() != owner_) return;
  if (std::chrono::steady_clock::now() < next_poll_) return;
  poll_(progress_);
  next_poll_ = std::chrono::steady_clock::now() + kPollInterval;
}

void Run::stop(std::exception_ptr cause) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::move(cause);
  is_stopped_ = true;
}

void Run::parallel_for(size_t count, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0;
  const std::function<void()> check = [this] { check_stop(); };
  const auto guarded = [&](const auto& work) {
    const std::function<void()>* const outer = exchange_stop_check(&check);
    try {
      work();
    } catch (...) {
      stop(std::current_exception());
    }
    exchange_stop_check(outer);
  };
  const Plan* timed_node = is_measured_ ? Stopwatch::current_node() : nullptr;
  const auto take_tasks = [&] {
    std::optional<Stopwatch> stopwatch;
    if (timed_node != nullptr) stopwatch.emplace(*this, *timed_node);
    for (size_t index = next++; index < count; index = next++) {
      check_stop();
      task(index);
    }
  };
  run_with_helpers(
      std::max<size_t>(std::min(count, settings_.threads), 1) - 1, [&] { guarded(take_tasks); },
      [&] { guarded([&] { check_stop(); }); });
  if (is_stopped_) {
    const std::scoped_lock lock(mutex_);
    std::rethrow_exception(failure_);
  }
}

void Run::parallel_for_rows(size_t num_rows, const std::function<void(RowRange)>& task) {
  const size_t step = settings_.morsel_rows;
  parallel_for((num_rows + step - 1) / step,
               [&](size_t index) { task({index * step, std::min(num_rows, (index + 1) * step)}); });
}

void Run::add_figures(const Plan& node, const OperatorFigures& figures) {
  if (!is_measured_) return;
  const std::scoped_lock lock(mutex_);
  OperatorFigures& total = figures_[node.lineage()];
  total.rows += figures.rows;
  total.bytes += figures.bytes;
  total.time += figures.time;
}

OperatorFigures Run::figures_of(const Plan& node) {
  const std::scoped_lock lock(mutex_);
  return figures_[node.lineage()];
}

}  // namespace kote
