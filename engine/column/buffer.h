#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

namespace kote {

/// Keeps some memory alive.
using Owner = std::shared_ptr<const void>;

/// A shared pointer to bytes: the engine's own, or borrowed. Only its maker writes to it.
class Buffer {
 public:
  /// Allocated buffers end in this much slack, which vector loops may read and overwrite.
  static constexpr size_t kPadding = 64;
  /// Buffers from this size up count against the budget. Smaller ones are mostly a batch's scratch,
  /// and would make every thread contend for one counter; whoever keeps many reserves their total.
  static constexpr size_t kCountedSize = size_t{256} << 10;

  Buffer() = default;
  static Buffer allocate(size_t bytes);
  static Buffer zeroed(size_t bytes);
  static Buffer copy_of(const void* data, size_t bytes);
  /// Borrowed memory has no padding.
  static Buffer borrow(const void* data, Owner owner) {
    return {const_cast<void*>(data), std::move(owner), false};
  }

  template <class T>
  static Buffer of(size_t count) {
    return allocate(count * sizeof(T));
  }

  explicit operator bool() const { return data_ != nullptr; }
  template <class T = uint8_t>
  T* as() const {
    return static_cast<T*>(data_);
  }
  const Owner& owner() const { return owner_; }
  Buffer advanced(size_t bytes) const { return {as() + bytes, owner_, is_allocated_}; }

  /// Whether the engine allocated this and nothing else refers to it.
  bool is_exclusive() const { return is_allocated_ && owner_.use_count() == 1; }
  /// Stops counting an exclusive buffer against the budget, because a user now owns it.
  void leave_budget();

  /// Gives up all but the first `bytes` of an exclusive buffer, which may move.
  void shrink(size_t bytes);

 private:
  Buffer(void* data, Owner owner, bool is_allocated)
      : data_(data), owner_(std::move(owner)), is_allocated_(is_allocated) {}

  void* data_ = nullptr;
  Owner owner_;
  bool is_allocated_ = false;
};

/// Reads a value from memory of any alignment.
template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

}  // namespace kote
