#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "column/buffer.h"
#include "column/memory_budget.h"

namespace kote {

/// One file's decompressed pages, by offset. A page is kept only once it is loaded a second time,
/// so a single scan streams. Safe for concurrent use.
class PageCache final : public Evictable, public std::enable_shared_from_this<PageCache> {
 public:
  /// Empty unless the page is kept at that size, which a damaged footer may dispute.
  Buffer find(size_t offset, size_t size);
  void note_loaded(size_t offset, const Buffer& body, size_t size);
  void evict() override;

 private:
  struct Entry {
    Buffer body;
    size_t size = 0;
    Reservation reservation;
  };

  std::mutex mutex_;
  std::unordered_map<size_t, Entry> pages_;
  bool is_offered_ = false;
};

}  // namespace kote
