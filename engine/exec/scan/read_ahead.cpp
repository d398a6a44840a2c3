#include "exec/scan/read_ahead.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "column/memory_budget.h"

namespace kote {
namespace {

/// The window widens with what has been read, so a limit that soon has its rows wastes little.
constexpr size_t kFirstWindowBytes = size_t{32} << 20;
constexpr size_t kMaxWindowBytes = size_t{128} << 20;
constexpr size_t kMaxStepsAhead = 512;

}  // namespace

struct ReadAhead::Scanned {
  std::shared_ptr<const IndexedTable> table;
  std::vector<size_t> fields;
};

/// The wanted rows of one part.
struct ReadAhead::Step {
  /// Null once the scan is over.
  std::shared_ptr<const Scanned> scanned;
  size_t part;
  std::vector<RowRange> rows = {};
  size_t num_morsels = 0;
  size_t num_entered = 0;
  bool is_considered = false;
  /// What it takes of the window.
  size_t size = 0;
  Owner bytes = {};

  size_t wanted_size(size_t num_threads) const {
    const size_t whole = scanned->table->stored_size(part, scanned->fields);
    // Cursors then fetch as they go, which takes more round trips and less memory.
    return whole > memory_limit() / (4 * num_threads) ? 0 : whole;
  }
  Owner expect() const { return scanned->table->expect_rows(part, scanned->fields, rows); }
};

class ReadAhead::Window {
 public:
  explicit Window(const Run& run) : run_(&run), num_threads_(run.settings().threads) {}

  /// A pipeline and all the scans below it are made on one thread.
  static std::shared_ptr<Window> of(const Run& run) {
    thread_local std::weak_ptr<Window> latest;
    std::shared_ptr<Window> window = latest.lock();
    if (!window || window->run_ != &run) latest = window = std::make_shared<Window>(run);
    return window;
  }

  /// Gives each morsel's step.
  std::vector<size_t> add(const std::shared_ptr<const Scanned>& scanned,
                          std::span<const PartRows> morsels) {
    const std::scoped_lock lock(mutex_);
    std::vector<size_t> places;
    for (const auto& [part, rows] : morsels) {
      if (places.empty() || steps_.back().part != part) steps_.push_back({scanned, part});
      std::vector<RowRange>& wanted = steps_.back().rows;
      if (wanted.empty() || wanted.back().end <= rows.begin) wanted.push_back(rows);
      ++steps_.back().num_morsels;
      places.push_back(steps_.size() - 1);
    }
    return places;
  }

  void withdraw(std::span<const size_t> places) {
    const std::scoped_lock lock(mutex_);
    for (const size_t place : places) {
      release(steps_[place]);
      steps_[place].scanned = nullptr;
    }
  }

  Owner enter(size_t place, const PartTest& ruled_out) {
    std::unique_lock lock(mutex_);
    if (steps_[place].num_entered == steps_[place].num_morsels) begin_again();
    Step& step = steps_[place];
    const bool is_needed = !ruled_out(step.part);
    if (is_needed && step.size == 0) take_room(step);
    step.is_considered = true;
    if (++step.num_entered == 1) bytes_entered_ += step.size;
    const Step own = step;
    if (step.num_entered == step.num_morsels) release(step);
    const std::vector<std::pair<size_t, Step>> ahead = choose_ahead(place, ruled_out);
    lock.unlock();

    // Asking may wait for an index, and another thread may not have got to this step yet.
    Owner bytes = is_needed && own.size != 0 ? own.expect() : nullptr;
    hold(place, bytes);
    for (const auto& [next_place, next] : ahead) hold(next_place, next.expect());
    return bytes;
  }

 private:
  void take_room(Step& step) {
    step.size = step.wanted_size(num_threads_);
    bytes_ahead_ += step.size;
  }

  void release(Step& step) {
    bytes_ahead_ -= std::exchange(step.size, 0);
    step.bytes = nullptr;
  }

  void hold(size_t place, Owner bytes) {
    const std::scoped_lock lock(mutex_);
    if (steps_[place].size != 0 && bytes) steps_[place].bytes = std::move(bytes);
  }

  /// A pipeline may be run more than once.
  void begin_again() {
    for (Step& step : steps_) {
      step.num_entered = 0;
      step.is_considered = step.size != 0;
    }
  }

  std::vector<std::pair<size_t, Step>> choose_ahead(size_t place, const PartTest& ruled_out) {
    const auto is_open = [&](size_t at) {
      return at < steps_.size() && steps_[at].scanned && steps_[at].num_entered == 0;
    };
    const bool goes_back = !is_open(place + 1) && is_open(place - 1);
    const size_t limit =
        std::min({kFirstWindowBytes + bytes_entered_, kMaxWindowBytes, memory_limit() / 8});
    std::vector<std::pair<size_t, Step>> chosen;
    for (size_t distance = 1; distance <= kMaxStepsAhead && bytes_ahead_ < limit; ++distance) {
      const size_t at = goes_back ? place - distance : place + distance;
      if (at >= steps_.size()) break;
      Step& step = steps_[at];
      if (!step.scanned || std::exchange(step.is_considered, true)) continue;
      if (step.scanned == steps_[place].scanned && ruled_out(step.part)) continue;
      take_room(step);
      if (step.size != 0) chosen.emplace_back(at, step);
    }
    return chosen;
  }

  const Run* run_;
  size_t num_threads_;
  std::mutex mutex_;
  std::deque<Step> steps_;
  size_t bytes_ahead_ = 0;
  size_t bytes_entered_ = 0;
};

ReadAhead::ReadAhead(std::shared_ptr<const IndexedTable> table, std::vector<size_t> fields,
                     std::span<const PartRows> morsels, const Run& run)
    : scanned_(std::make_shared<const Scanned>(Scanned{std::move(table), std::move(fields)})),
      window_(Window::of(run)),
      step_of_morsel_(window_->add(scanned_, morsels)) {}

ReadAhead::~ReadAhead() { window_->withdraw(step_of_morsel_); }

Owner ReadAhead::enter(size_t morsel, const PartTest& ruled_out) const {
  return window_->enter(step_of_morsel_[morsel], ruled_out);
}

}  // namespace kote
