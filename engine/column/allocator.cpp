#include "column/allocator.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "column/error.h"
#include "column/memory_budget.h"

namespace kote {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool kReuseBlocks = false;  // Reuse would hide faults from the sanitizer.
#else
constexpr bool kReuseBlocks = true;
#endif

constexpr size_t kAlignment = 64;
constexpr size_t kSmallest = 256;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMaxSpareBytesPerThread = size_t{16} << 20;
constexpr size_t kMaxSpareLargeBytes = size_t{2} << 30;

size_t round_up(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

[[noreturn]] void fail_to_allocate(size_t bytes) {
  fail<OutOfMemory>("the system refused kote ", bytes, " bytes of memory");
}

void* allocate_aligned(size_t bytes) {
  void* data = nullptr;
  if (posix_memalign(&data, kAlignment, bytes) != 0) fail_to_allocate(bytes);
  return data;
}

/// Blocks below a huge page, in four sizes per doubling. Each thread has its own.
class SmallBlocks {
 public:
  SmallBlocks() = default;
  SmallBlocks(const SmallBlocks&) = delete;
  SmallBlocks& operator=(const SmallBlocks&) = delete;
  ~SmallBlocks() {
    for (void*& head : heads_) {
      while (head != nullptr) std::free(pop(head));
    }
    spare_bytes_ = kMaxSpareBytesPerThread;  // Later frees on this thread go straight back.
  }

  Block allocate(size_t bytes) {
    bytes = std::max(bytes, kSmallest);
    const size_t capacity = round_up(bytes, std::bit_floor(bytes) / 4);
    void*& head = head_for(capacity);
    if (head == nullptr) return {.data = allocate_aligned(capacity), .capacity = capacity};
    spare_bytes_ -= capacity;
    return {.data = pop(head), .capacity = capacity};
  }

  void free(Block block) {
    if (spare_bytes_ + block.capacity > kMaxSpareBytesPerThread) return std::free(block.data);
    void*& head = head_for(block.capacity);
    *static_cast<void**>(block.data) = head;
    head = block.data;
    spare_bytes_ += block.capacity;
  }

 private:
  static void* pop(void*& head) { return std::exchange(head, *static_cast<void**>(head)); }

  void*& head_for(size_t capacity) {
    const size_t doubling = std::bit_width(capacity) - 1;
    return heads_[(doubling * 4) + ((capacity >> (doubling - 2)) & 3)];
  }

  std::array<void*, 4 * std::bit_width(kHugePage)> heads_{};
  size_t spare_bytes_ = 0;
};

/// Mappings of whole huge pages, shared by all threads.
class LargeBlocks {
 public:
  static LargeBlocks& instance() {
    static LargeBlocks* blocks = [] {
      pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] { instance().mutex_.unlock(); });
      return new LargeBlocks;
    }();
    return *blocks;
  }

  Block allocate(size_t bytes) {
    const size_t capacity = round_up(bytes, kHugePage);
    {
      const std::scoped_lock lock(mutex_);
      const auto fit = std::ranges::lower_bound(spare_, capacity, {}, &Block::capacity);
      if (fit != spare_.end()) return split(fit, capacity);
      // Give back as much as is about to be mapped, so that spare blocks never raise the peak.
      shrink_to(spare_bytes_ - std::min(spare_bytes_, capacity));
    }
    return map(capacity);
  }

  void free(Block block) {
#ifdef MADV_FREE
    madvise(block.data, block.capacity, MADV_FREE);  // The system may take spare pages back.
#endif
    const std::scoped_lock lock(mutex_);
    keep(block);
    shrink_to(std::min(kMaxSpareLargeBytes, memory_limit() / 8));
  }

 private:
  static Block map(size_t capacity) {
    void* mapped = mmap(nullptr, capacity + kHugePage, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) fail_to_allocate(capacity);
    const auto address = reinterpret_cast<uintptr_t>(mapped);
    const size_t lead = round_up(address, kHugePage) - address;
    char* data = static_cast<char*>(mapped) + lead;
    if (lead != 0) munmap(mapped, lead);
    munmap(data + capacity, kHugePage - lead);
#ifdef MADV_HUGEPAGE
    madvise(data, capacity, MADV_HUGEPAGE);
#endif
    return {.data = data, .capacity = capacity};
  }

  Block split(std::vector<Block>::iterator spare, size_t capacity) {
    const Block whole = *spare;
    spare_.erase(spare);
    spare_bytes_ -= whole.capacity;
    if (whole.capacity > capacity) {
      keep({.data = end_of({whole.data, capacity}), .capacity = whole.capacity - capacity});
    }
    return {.data = whole.data, .capacity = capacity};
  }

  static void* end_of(Block block) { return static_cast<char*>(block.data) + block.capacity; }

  /// Adds a block, merged with its spare neighbours, keeping the list sorted by capacity.
  void keep(Block block) {
    spare_bytes_ += block.capacity;
    std::erase_if(spare_, [&](Block other) {
      const bool precedes = end_of(other) == block.data;
      if (!precedes && end_of(block) != other.data) return false;
      block = {.data = precedes ? other.data : block.data,
               .capacity = block.capacity + other.capacity};
      return true;
    });
    spare_.insert(std::ranges::lower_bound(spare_, block.capacity, {}, &Block::capacity), block);
  }

  void shrink_to(size_t bytes) {
    while (spare_bytes_ > bytes) {
      const size_t excess = round_up(spare_bytes_ - bytes, kHugePage);
      const Block block = split(spare_.begin(), std::min(excess, spare_.front().capacity));
      munmap(block.data, block.capacity);
    }
  }

  std::mutex mutex_;
  std::vector<Block> spare_;
  size_t spare_bytes_ = 0;
};

thread_local SmallBlocks small_blocks;

constexpr size_t kLargestSmall = kHugePage / 8 * 7;

}  // namespace

Block allocate_block(size_t bytes) {
  if (!kReuseBlocks) return {.data = allocate_aligned(bytes), .capacity = bytes};
  return bytes <= kLargestSmall ? small_blocks.allocate(bytes)
                                : LargeBlocks::instance().allocate(bytes);
}

void free_block(Block block) noexcept {
  if (!kReuseBlocks) return std::free(block.data);
  if (block.capacity <= kLargestSmall) return small_blocks.free(block);
  LargeBlocks::instance().free(block);
}

}  // namespace kote
