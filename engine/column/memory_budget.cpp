#include "column/memory_budget.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>

#include "column/error.h"
#include "column/machine_memory.h"

namespace kote {
namespace {

/// No buffer goes to disk while less than this is in use: a scan needs about that much to run.
constexpr size_t kLeastPagingLimit = size_t{64} << 20;
/// Smaller buffers are mostly scratch, which would be slow on disk. They may go a little further.
constexpr size_t kLargeBuffer = size_t{8} << 20;
/// Below this, asking the system what it has left would show in a query's time.
constexpr size_t kWorthAskingMachine = size_t{64} << 20;

thread_local bool is_answer_memory = false;
std::atomic<size_t> limit{SIZE_MAX / 2};
std::atomic<size_t> in_use{0};

struct EvictionQueue {
  std::mutex mutex;
  std::deque<std::weak_ptr<Evictable>> caches;
  size_t sweep_at = 64;
};

EvictionQueue& eviction_queue() {
  static auto* queue = new EvictionQueue;  // Leaked: workers may outlive static destructors.
  return *queue;
}

bool try_add(size_t bytes, size_t ceiling) {
  size_t used = in_use.load();
  do {
    if (bytes > ceiling || used > ceiling - bytes) return false;
  } while (!in_use.compare_exchange_weak(used, used + bytes));
  return true;
}

bool evict_oldest() {
  EvictionQueue& queue = eviction_queue();
  std::weak_ptr<Evictable> oldest;
  {
    const std::scoped_lock lock(queue.mutex);
    if (queue.caches.empty()) return false;
    oldest = std::move(queue.caches.front());
    queue.caches.pop_front();
  }
  if (const auto cache = oldest.lock()) cache->evict();
  return true;
}

/// Caches go as soon as the budget is passed, even if `ceiling` is higher.
bool add_evicting(size_t bytes, size_t ceiling) {
  while (!try_add(bytes, limit)) {
    if (bytes > ceiling || !evict_oldest()) return try_add(bytes, ceiling);
  }
  return true;
}

}  // namespace

bool make_room_in_machine(size_t bytes) {
  if (machine_has_room(bytes)) return true;
  while (evict_oldest()) {
  }
  return machine_has_room(bytes);
}

Reservation::Reservation(size_t bytes) {
  if (bytes == 0) return;
  if (!make_room_in_machine(bytes)) {
    fail<OutOfMemory>("kote needs ", size_text(bytes), " more, and the machine has only ",
                      size_text(memory_available()), " free");
  }
  if (!is_answer_memory && add_evicting(bytes, limit)) bytes_ = bytes;
}

Reservation Reservation::of_added(size_t bytes) {
  Reservation taken;
  taken.bytes_ = bytes;
  return taken;
}

std::optional<Reservation> Reservation::try_take(size_t bytes) {
  if (!has_room_to_cache(bytes) || !try_add(bytes, limit)) return std::nullopt;
  return of_added(bytes);
}

std::optional<Reservation> Reservation::try_for_buffer(size_t bytes) {
  if (is_answer_memory) return Reservation(bytes);
  const size_t ceiling = std::max<size_t>(limit, kLeastPagingLimit);
  const size_t slack = bytes < kLargeBuffer ? ceiling / 4 : 0;
  if (!add_evicting(bytes, ceiling + slack)) return std::nullopt;
  Reservation taken = of_added(bytes);
  if (!make_room_in_machine(bytes)) return std::nullopt;
  return taken;
}

Reservation::~Reservation() {
  if (bytes_ != 0) in_use -= bytes_;
}

void Reservation::shrink(size_t bytes) {
  if (bytes < bytes_) in_use -= std::exchange(bytes_, bytes) - bytes;
}

Room::Room(size_t least)
    : least_(least),
      taken_(in_use.load()),
      allowed_(std::min(left_in_budget(), std::max(least, kWorthAskingMachine))) {}

size_t Room::left_in_budget() const {
  // Whatever others hold, an operator gets enough to work at a fair speed.
  const size_t whole = limit;
  return std::max({whole - std::min<size_t>(whole, taken_), whole / 8, least_});
}

bool Room::evict_one() {
  const size_t before = in_use;
  if (!evict_oldest()) return false;
  const size_t taken = taken_;
  taken_ = taken - std::min(taken, before - std::min<size_t>(before, in_use));
  return true;
}

bool Room::allows(size_t bytes) {
  if (bytes <= allowed_.load(std::memory_order_relaxed)) return true;
  while (bytes > left_in_budget()) {
    if (bytes > limit || !evict_one()) return false;
  }
  size_t most = left_in_budget();
  while (bytes > kWorthAskingMachine) {
    // The user's own data, and other programs, may have left less than the budget.
    const size_t held = in_use - std::min<size_t>(in_use, taken_);
    most = std::min(left_in_budget(), held + (memory_available() / 4 * 3));
    if (bytes <= most || !evict_one()) break;
  }
  allowed_ = bytes > kWorthAskingMachine ? most : std::min(most, kWorthAskingMachine);
  return bytes <= most;
}

size_t Room::clear() {
  while (evict_oldest()) {
  }
  taken_ = in_use.load();
  return std::max(std::min(left_in_budget(), memory_available() / 2), least_);
}

AnswerMemory::AnswerMemory(bool is_answer)
    : was_answer_(std::exchange(is_answer_memory, is_answer)) {}

AnswerMemory::~AnswerMemory() { is_answer_memory = was_answer_; }

void allow_eviction(std::weak_ptr<Evictable> cache) {
  EvictionQueue& queue = eviction_queue();
  const std::scoped_lock lock(queue.mutex);
  if (queue.caches.size() >= queue.sweep_at) {
    std::erase_if(queue.caches, [](const auto& entry) { return entry.expired(); });
    queue.sweep_at = (2 * queue.caches.size()) + 64;
  }
  queue.caches.push_back(std::move(cache));
}

bool has_room_to_cache(size_t bytes) {
  if (bytes > limit / 2 || in_use > (limit / 2) - bytes) return false;
  return bytes < kWorthAskingMachine || machine_has_room(2 * bytes);
}

void set_memory_limit(size_t bytes) {
  limit = bytes;
  while (in_use > bytes && evict_oldest()) {
  }
}

size_t memory_limit() { return limit; }
size_t memory_in_use() { return in_use; }

}  // namespace kote
