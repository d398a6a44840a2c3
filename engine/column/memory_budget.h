// One budget for the whole process. Running work may evict caches; caches never evict anything.
// What still does not fit goes to disk, so the budget alone is never the cause of an error.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

namespace kote {

/// A share of the budget, returned on destruction.
class Reservation {
 public:
  Reservation() = default;
  /// For memory that cannot go to disk. Evicts caches if it must, and holds nothing if that is not
  /// enough. Throws OutOfMemory if the machine has no room.
  explicit Reservation(size_t bytes);
  /// For a cache.
  static std::optional<Reservation> try_take(size_t bytes);
  /// For a buffer. Evicts caches if it must. Nothing if the buffer belongs on disk.
  static std::optional<Reservation> try_for_buffer(size_t bytes);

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
  static Reservation of_added(size_t bytes);

  size_t bytes_ = 0;
};

/// How much memory an operator that starts now may come to hold. Safe for concurrent use.
class Room {
 public:
  /// `least` is allowed whatever the budget says.
  explicit Room(size_t least);

  /// Evicts caches if that makes it true.
  bool allows(size_t bytes);
  /// Evicts every cache. For an operator that is about to spill.
  size_t clear();

 private:
  size_t left_in_budget() const;
  bool evict_one();

  size_t least_;
  /// What others had in use at the start, less the caches evicted since.
  std::atomic<size_t> taken_;
  std::atomic<size_t> allowed_;
};

/// While one is in scope, what its thread allocates is for the user to keep. It is outside the
/// budget and never on disk, and so is limited only by the machine.
class AnswerMemory {
 public:
  explicit AnswerMemory(bool is_answer = true);
  AnswerMemory(const AnswerMemory&) = delete;
  AnswerMemory& operator=(const AnswerMemory&) = delete;
  ~AnswerMemory();

 private:
  bool was_answer_;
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

/// Evicts caches if the machine is short of `bytes`. False if that is not enough.
bool make_room_in_machine(size_t bytes);

void set_memory_limit(size_t bytes);
size_t memory_limit();
size_t memory_in_use();

}  // namespace kote
