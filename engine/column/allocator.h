// Where buffers' memory comes from. Freed blocks are kept for reuse, because touching fresh pages
// costs more than most of the work that is then done on them.
#pragma once

#include <cstddef>

namespace kote {

struct Block {
  void* data = nullptr;
  size_t capacity = 0;
};

/// At least `bytes` bytes, aligned for any vector instruction. Throws OutOfMemory.
Block allocate_block(size_t bytes);
void free_block(Block block) noexcept;

}  // namespace kote
