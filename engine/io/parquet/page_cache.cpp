#include "io/parquet/page_cache.h"

namespace kote {

Buffer PageCache::find(size_t offset, size_t size) {
  const std::scoped_lock lock(mutex_);
  const auto found = pages_.find(offset);
  return found != pages_.end() && found->second.size == size ? found->second.body : Buffer();
}

void PageCache::note_loaded(size_t offset, const Buffer& body, size_t size) {
  const std::scoped_lock lock(mutex_);
  const auto [page, is_first_load] = pages_.try_emplace(offset);
  if (is_first_load) return;
  std::optional<Reservation> room = Reservation::try_take(size < Buffer::kCountedSize ? size : 0);
  if (!room) return;
  page->second = {body, size, std::move(*room)};
  if (!std::exchange(is_offered_, true)) allow_eviction(weak_from_this());
}

void PageCache::evict() {
  const std::scoped_lock lock(mutex_);
  pages_.clear();
  is_offered_ = false;
}

}  // namespace kote
