// Memory in huge pages, shared by all threads. Freed pages are kept for reuse, because touching
// fresh ones costs more than most of the work that is then done on them.
#pragma once

#include <cstddef>

namespace kote {

inline constexpr size_t kHugePage = size_t{2} << 20;

struct Block {
  void* data = nullptr;
  size_t capacity = 0;
};

/// `bytes` is a multiple of 4 KiB, and of kHugePage if it is larger than one. Throws OutOfMemory.
Block take_pages(size_t bytes);
/// Any whole huge pages of a block that has several may be returned on their own.
void return_pages(Block block) noexcept;
/// Gives the freed pages back to the system, before work that takes its memory elsewhere.
void release_spare_pages();

inline size_t round_up(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

}  // namespace kote
