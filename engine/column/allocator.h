// Where buffers' memory comes from: a thread's own spare blocks, then the page pool or the heap.
#pragma once

#include <cstddef>

#include "column/page_pool.h"

namespace kote {

/// At least `bytes` bytes, aligned for any vector instruction. Throws OutOfMemory.
Block allocate_block(size_t bytes);
void free_block(Block block) noexcept;
/// Frees the huge pages past the first `bytes`.
void shrink_block(Block& block, size_t bytes) noexcept;

}  // namespace kote
