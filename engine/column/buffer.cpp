#include "column/buffer.h"

#include "column/allocator.h"
#include "column/memory_budget.h"

namespace kote {
namespace {

struct Allocation {
  explicit Allocation(size_t bytes)
      : reservation(bytes >= Buffer::kCountedSize ? Reservation(bytes) : Reservation()),
        block(allocate_block(bytes + Buffer::kPadding)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { free_block(block); }

  mutable Reservation reservation;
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
  shrink_block(allocation.block, bytes + kPadding);
  allocation.reservation.shrink(bytes);
}

void Buffer::leave_budget() {
  if (is_exclusive()) static_cast<const Allocation*>(owner_.get())->reservation = {};
}

}  // namespace kote
