#include "column/page_pool.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

#include "column/error.h"
#include "column/memory_budget.h"

namespace kote {
namespace {

constexpr size_t kMaxSpareBytes = size_t{4} << 30;

/// Spare address ranges, merged where they touch.
class SpareRanges {
 public:
  size_t total() const { return total_; }

  /// Returns the range that it has become part of.
  Block add(char* start, size_t size) {
    total_ += size;
    auto next = by_start_.lower_bound(start);
    if (next != by_start_.begin() && std::prev(next)->first + std::prev(next)->second == start) {
      start = std::prev(next)->first;
      size += std::prev(next)->second;
      erase(std::prev(next));
    }
    if (next != by_start_.end() && next->first == start + size) {
      size += next->second;
      erase(next);
    }
    by_start_.emplace(start, size);
    by_size_.emplace(size, start);
    return {start, size};
  }

  /// Takes `part` out of the spare range `whole`.
  void remove(Block whole, Block part) {
    auto* start = static_cast<char*>(whole.data);
    auto* part_start = static_cast<char*>(part.data);
    erase(by_start_.find(start));
    total_ -= whole.capacity;
    const size_t before = part_start - start;
    const size_t after = whole.capacity - before - part.capacity;
    if (before != 0) add(start, before);
    if (after != 0) add(part_start + part.capacity, after);
  }

  /// The start of the smallest range of `at_least` bytes, up to `at_most`. Empty if there is none.
  Block take(size_t at_least, size_t at_most) {
    const auto fit = by_size_.lower_bound({at_least, nullptr});
    if (fit == by_size_.end()) return {};
    const Block part{fit->second, std::min(fit->first, at_most)};
    remove({fit->second, fit->first}, part);
    return part;
  }

 private:
  void erase(std::map<char*, size_t>::iterator range) {
    by_size_.erase({range->second, range->first});
    by_start_.erase(range);
  }

  std::map<char*, size_t> by_start_;
  std::set<std::pair<size_t, char*>> by_size_;
  size_t total_ = 0;
};

size_t distance_to_huge_page(const void* address) {
  return -reinterpret_cast<uintptr_t>(address) % kHugePage;
}

class PagePool {
 public:
  static PagePool& instance() {
    static PagePool* pool = [] {
      pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] { instance().mutex_.unlock(); });
      return new PagePool;
    }();
    return *pool;
  }

  Block take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes >= kHugePage) return take_whole(bytes);
    if (const Block piece = pieces_.take(bytes, bytes); piece.data != nullptr) return piece;
    const Block page = take_whole(kHugePage);
    pieces_.add(static_cast<char*>(page.data) + bytes, kHugePage - bytes);
    return {page.data, bytes};
  }

  void give_back(Block block) {
    const std::scoped_lock lock(mutex_);
    if (block.capacity < kHugePage) {
      const Block spare = pieces_.add(static_cast<char*>(block.data), block.capacity);
      const size_t lead = distance_to_huge_page(spare.data);
      if (spare.capacity < lead + kHugePage) return;
      block = {static_cast<char*>(spare.data) + lead,
               (spare.capacity - lead) / kHugePage * kHugePage};
      pieces_.remove(spare, block);
    }
#ifdef MADV_FREE
    madvise(block.data, block.capacity, MADV_FREE);  // The system may take spare pages back.
#endif
    whole_.add(static_cast<char*>(block.data), block.capacity);
    shrink_to(std::min(kMaxSpareBytes, memory_limit() / 4));
  }

  void release() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
  }

 private:
  Block take_whole(size_t bytes) {
    if (const Block spare = whole_.take(bytes, bytes); spare.data != nullptr) return spare;
    void* mapped = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) fail_to_allocate(bytes);
    const size_t lead = distance_to_huge_page(mapped);
    char* data = static_cast<char*>(mapped) + lead;
    if (lead != 0) munmap(mapped, lead);
    munmap(data + bytes, kHugePage - lead);
#ifdef MADV_HUGEPAGE
    madvise(data, bytes, MADV_HUGEPAGE);
#endif
    refill({data, bytes});
    return {data, bytes};
  }

  /// Spare pages are too scattered for this block. Using them up all the same means that they never
  /// raise the peak; on Linux they are moved into it, which is far cheaper than touching new ones.
  void refill(Block block) {
    for (size_t done = 0; done < block.capacity && whole_.total() != 0;) {
      const Block spare = whole_.take(1, block.capacity - done);
      bool is_moved = false;
#ifdef MREMAP_FIXED
      is_moved = mremap(spare.data, spare.capacity, spare.capacity, MREMAP_MAYMOVE | MREMAP_FIXED,
                        static_cast<char*>(block.data) + done) != MAP_FAILED;
#endif
      if (!is_moved) munmap(spare.data, spare.capacity);
      done += spare.capacity;
    }
  }

  void shrink_to(size_t bytes) {
    while (whole_.total() > bytes) {
      const Block spare = whole_.take(1, round_up(whole_.total() - bytes, kHugePage));
      munmap(spare.data, spare.capacity);
    }
  }

  std::mutex mutex_;
  SpareRanges whole_;
  /// Parts of huge pages that are in use.
  SpareRanges pieces_;
};

}  // namespace

Block take_pages(size_t bytes) { return PagePool::instance().take(bytes); }

void return_pages(Block block) noexcept { PagePool::instance().give_back(block); }

void release_spare_pages() { PagePool::instance().release(); }

}  // namespace kote
