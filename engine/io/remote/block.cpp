#include "io/remote/block.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>

#include "column/error.h"
#include "column/page_pool.h"

namespace kote {
namespace {

constexpr size_t kMaxKeptBytes = size_t{256} << 20;

struct SharedState final : Evictable {
  void evict() override {
    const std::scoped_lock lock(mutex);
    keep_at_most(0);
    is_offered = false;
  }
  void keep_at_most(size_t limit) {
    while (kept_bytes > limit) RemoteBlockPtr(kept.front())->stop_keeping();
  }

  std::mutex mutex;
  /// A child gets a new one, since the old may count waiters that it does not have.
  std::condition_variable* arrival = new std::condition_variable;
  size_t process = 0;
  /// The oldest first.
  std::list<RemoteBlockPtr> kept;
  size_t kept_bytes = 0;
  bool is_offered = false;
};

/// Never destroyed.
const std::shared_ptr<SharedState>& shared() {
  static const auto& state = *[] {
    // Blocks are freed under the lock, so `fork` must take it before the page pool's. It takes them
    // in the reverse of the order in which they were first used.
    release_spare_pages();
    pthread_atfork([] { shared()->mutex.lock(); }, [] { shared()->mutex.unlock(); },
                   [] {
                     shared()->arrival = new std::condition_variable;
                     ++shared()->process;
                     shared()->mutex.unlock();
                   });
    return new std::shared_ptr(std::make_shared<SharedState>());
  }();
  return state;
}

}  // namespace

std::unique_lock<std::mutex> lock_blocks() { return std::unique_lock(shared()->mutex); }

RemoteBlock::RemoteBlock(ByteRange range)
    : range_(range),
      bytes_(Buffer::allocate(range.size)),
      reservation_(range.size < Buffer::kCountedSize ? range.size : 0),
      process_(shared()->process) {}

bool RemoteBlock::is_orphan() const {
  return filled_ < range_.size && process_ != shared()->process;
}

void RemoteBlock::append(std::span<const uint8_t> bytes) {
  if (bytes.size() > range_.size - filled_) fail("a block is given too many bytes");
  std::ranges::copy(bytes, bytes_.as() + filled_);
  SharedState& state = *shared();
  const bool keeps = filled_ + bytes.size() == range_.size && has_room_to_cache(0);
  const size_t limit = std::min(kMaxKeptBytes, memory_limit() / 8);
  std::unique_lock lock(state.mutex);
  filled_ += bytes.size();
  const bool wakes = std::exchange(is_awaited_, false);
  bool offers = false;
  if (keeps && !kept_at_) {
    kept_at_ = state.kept.insert(state.kept.end(), shared_from_this());
    state.kept_bytes += range_.size;
    state.keep_at_most(limit);
    offers = !std::exchange(state.is_offered, true);
  }
  lock.unlock();
  // A thread that is woken may take the core of this one, which holds the GIL.
  if (wakes) state.arrival->notify_all();
  if (offers) allow_eviction(shared());
}

void RemoteBlock::fail_with(std::string message) {
  const auto lock = lock_blocks();
  if (filled_ < range_.size && !failure_) failure_ = std::move(message);
  shared()->arrival->notify_all();
}

const uint8_t* RemoteBlock::bytes_until(size_t end, std::chrono::milliseconds patience) const {
  const auto has_arrived = [&] { return range_.offset + filled_ >= end; };
  auto lock = lock_blocks();
  shared()->arrival->wait_for(lock, patience, [&] {
    if (has_arrived() || failure_) return true;
    is_awaited_ = true;
    return false;
  });
  if (has_arrived()) return bytes_.as();
  if (failure_) throw SourceError(*failure_);
  return nullptr;
}

void RemoteBlock::stop_keeping() {
  if (!kept_at_) return;
  shared()->kept_bytes -= range_.size;
  shared()->kept.erase(*kept_at_);
  kept_at_.reset();
}

}  // namespace kote
