// One budget for the whole process. Running work may evict caches; caches never evict anything.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

namespace kote {

/// A share of the budget, returned on destruction.
class Reservation {
 public:
  Reservation() = default;
  /// Evicts caches if it must, and throws OutOfMemory if that is not enough.
  explicit Reservation(size_t bytes);
  static std::optional<Reservation> try_take(size_t bytes);

  Reservation(Reservation&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  /// Returns whatever it holds beyond `bytes`.
  void shrink(size_t bytes);

 private:
  size_t bytes_ = 0;
};

/// Holds memory that can be computed again.
class Evictable {
 public:
  virtual ~Evictable() = default;
  /// Called from any thread that allocates, so never allocate a buffer under a lock this takes.
  virtual void evict() = 0;
};

/// Offers a filled cache for eviction, once. The oldest offer goes first.
void allow_eviction(std::weak_ptr<Evictable> cache);

/// Whether `bytes` more may be spent on a cache: together with all else, half of the budget.
bool has_room_to_cache(size_t bytes);

void set_memory_limit(size_t bytes);
size_t memory_limit();
size_t memory_in_use();

}  // namespace kote
