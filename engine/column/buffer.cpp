#include "column/buffer.h"

#include "column/allocator.h"
#include "column/memory_budget.h"
#include "column/paged_memory.h"

namespace kote {
namespace {

struct Allocation {
  explicit Allocation(size_t bytes)
      : reservation(bytes >= Buffer::kCountedSize ? Reservation::try_for_buffer(bytes)
                                                  : Reservation()),
        is_paged(!reservation),
        block((is_paged ? take_paged : allocate_block)(bytes + Buffer::kPadding)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { is_paged ? return_paged(block) : free_block(block); }

  /// Empty for as long as the memory is a file's.
  mutable std::optional<Reservation> reservation;
  bool is_paged;
  mutable Block block;
};

}  // namespace

Buffer Buffer::allocate(size_t bytes) {
  auto allocation = std::make_shared<const Allocation>(bytes);
  void* data = allocation->block.data;
  return {data, std::move(allocation), true};
}

Buffer Buffer::zeroed(size_t bytes) {
  Buffer buffer = allocate(bytes);
  std::memset(buffer.data_, 0, bytes);
  return buffer;
}

Buffer Buffer::copy_of(const void* data, size_t bytes) {
  Buffer buffer = allocate(bytes);
  if (bytes != 0) std::memcpy(buffer.data_, data, bytes);
  return buffer;
}

void Buffer::shrink(size_t bytes) {
  const auto& allocation = *static_cast<const Allocation*>(owner_.get());
  if (bytes < allocation.block.capacity / 2 && bytes < kHugePage) {
    *this = copy_of(data_, bytes);
    return;
  }
  if (allocation.is_paged || !allocation.reservation) return;
  shrink_block(allocation.block, bytes + kPadding);
  allocation.reservation->shrink(bytes);
}

void Buffer::leave_budget() {
  if (!is_exclusive()) return;
  const auto& allocation = *static_cast<const Allocation*>(owner_.get());
  if (!allocation.reservation) {
    const AnswerMemory answer;
    const Reservation room(allocation.block.capacity);
    detach_from_file(allocation.block);
  }
  allocation.reservation = Reservation();
}

}  // namespace kote
