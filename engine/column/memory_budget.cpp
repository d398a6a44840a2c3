#include "column/memory_budget.h"

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>

#include "column/error.h"

namespace kote {
namespace {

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

bool try_add(size_t bytes) {
  size_t used = in_use.load();
  do {
    if (bytes > limit || used > limit - bytes) return false;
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

}  // namespace

Reservation::Reservation(size_t bytes) {
  while (!try_add(bytes)) {
    if (bytes > limit || !evict_oldest()) {
      fail<OutOfMemory>("kote needs ", bytes, " more bytes, but ", in_use.load(), " of its ",
                        limit.load(), " are in use; raise kote.options.memory_limit");
    }
  }
  bytes_ = bytes;
}

std::optional<Reservation> Reservation::try_take(size_t bytes) {
  if (!has_room_to_cache(bytes) || !try_add(bytes)) return std::nullopt;
  Reservation taken;
  taken.bytes_ = bytes;
  return taken;
}

Reservation::~Reservation() {
  if (bytes_ != 0) in_use -= bytes_;
}

void Reservation::shrink(size_t bytes) {
  if (bytes < bytes_) in_use -= std::exchange(bytes_, bytes) - bytes;
}

void allow_eviction(std::weak_ptr<Evictable> cache) {
  EvictionQueue& queue = eviction_queue();
  const std::scoped_lock lock(queue.mutex);
  if (queue.caches.size() >= queue.sweep_at) {
    std::erase_if(queue.caches, [](const auto& entry) { return entry.expired(); });
    queue.sweep_at = (2 * queue.caches.size()) + 64;
  }
  queue.caches.push_back(std::move(cache));
}

bool has_room_to_cache(size_t bytes) { return bytes <= limit / 2 && in_use <= (limit / 2) - bytes; }

void set_memory_limit(size_t bytes) {
  limit = bytes;
  while (in_use > bytes && evict_oldest()) {
  }
}

size_t memory_limit() { return limit; }
size_t memory_in_use() { return in_use; }

}  // namespace kote
