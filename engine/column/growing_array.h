#pragma once

#include <algorithm>
#include <type_traits>

#include "column/buffer.h"

namespace kote {

/// Like std::vector for plain values, but within the memory budget, and a Buffer when it is done.
template <class T>
class GrowingArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  size_t size() const { return size_; }
  T* data() const { return buffer_.as<T>(); }
  T& operator[](size_t index) const { return data()[index]; }
  const Buffer& buffer() const { return buffer_; }

  /// Adds `count` unset elements and returns the first.
  T* extend(size_t count) {
    if (size_ + count > capacity_ || !buffer_) reallocate(std::max(size_ + count, 2 * capacity_));
    return data() + std::exchange(size_, size_ + count);
  }
  void push_back(const T& value) { *extend(1) = value; }
  void grow_to(size_t size, const T& fill) {
    if (size <= size_) return;
    const size_t added = size - size_;
    std::fill_n(extend(added), added, fill);
  }
  void shrink_to(size_t size) { size_ = size; }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void reallocate(size_t capacity) {
    Buffer larger = Buffer::of<T>(capacity);
    std::copy_n(data(), size_, larger.as<T>());
    buffer_ = std::move(larger);
    capacity_ = capacity;
  }

  Buffer buffer_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace kote
