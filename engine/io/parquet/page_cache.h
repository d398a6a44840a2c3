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
  /// Empty if the page is not kept.
  Buffer find(size_t offset);
  void note_loaded(size_t offset, const Buffer& body, size_t size);
  void evict() override;

 private:
  struct Entry {
    Buffer body;
    Reservation reservation;
  };

  std::mutex mutex_;
  std::unordered_map<size_t, Entry> pages_;
  bool is_offered_ = false;
};

}  // namespace kote
