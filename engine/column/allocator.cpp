#include "column/allocator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

#include "column/error.h"

namespace kote {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool kReuseBlocks = false;  // Reuse would hide faults from the sanitizer.
#else
constexpr bool kReuseBlocks = true;
#endif

constexpr size_t kAlignment = 64;
constexpr size_t kSmallest = 256;
constexpr size_t kSmallestFromPages = size_t{16} << 10;
constexpr size_t kMaxSpareBytesPerThread = size_t{16} << 20;

Block allocate_on_heap(size_t bytes) {
  void* data = nullptr;
  if (posix_memalign(&data, kAlignment, bytes) != 0) fail_to_allocate(bytes);
  return {data, bytes};
}

void release_block(Block block) {
  block.capacity < kSmallestFromPages ? std::free(block.data) : return_pages(block);
}

/// Blocks below a huge page, in four sizes per doubling. Each thread has its own.
class SmallBlocks {
 public:
  SmallBlocks() = default;
  SmallBlocks(const SmallBlocks&) = delete;
  SmallBlocks& operator=(const SmallBlocks&) = delete;
  ~SmallBlocks() {
    for (size_t index = 0; index < heads_.size(); ++index) {
      const size_t capacity = (4 + (index % 4)) << (index / 4) >> 2;
      while (heads_[index] != nullptr) release_block({pop(heads_[index]), capacity});
    }
    spare_bytes_ = kMaxSpareBytesPerThread;  // Later frees on this thread go straight back.
  }

  Block allocate(size_t bytes) {
    bytes = std::max(bytes, kSmallest);
    const size_t capacity = round_up(bytes, std::bit_floor(bytes) / 4);
    void*& head = head_for(capacity);
    if (head == nullptr)
      return capacity < kSmallestFromPages ? allocate_on_heap(capacity) : take_pages(capacity);
    spare_bytes_ -= capacity;
    return {.data = pop(head), .capacity = capacity};
  }

  void free(Block block) {
    if (spare_bytes_ + block.capacity > kMaxSpareBytesPerThread) return release_block(block);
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

thread_local SmallBlocks small_blocks;

constexpr size_t kLargestSmall = kHugePage / 8 * 7;

}  // namespace

Block allocate_block(size_t bytes) {
  if (!kReuseBlocks) return allocate_on_heap(bytes);
  return bytes <= kLargestSmall ? small_blocks.allocate(bytes)
                                : take_pages(round_up(bytes, kHugePage));
}

void free_block(Block block) noexcept {
  if (!kReuseBlocks) return std::free(block.data);
  block.capacity <= kLargestSmall ? small_blocks.free(block) : return_pages(block);
}

void shrink_block(Block& block, size_t bytes) noexcept {
  const size_t kept = round_up(bytes, kHugePage);
  if (!kReuseBlocks || kept >= block.capacity) return;
  return_pages({static_cast<char*>(block.data) + kept, block.capacity - kept});
  block.capacity = kept;
}

}  // namespace kote
