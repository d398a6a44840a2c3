#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "column/memory_budget.h"
#include "io/byte_source.h"

namespace kote {

/// Guards every block, and every file's list of them. Nothing is allocated from the budget and
/// Python is never called while it is held, so `fork` can take it.
std::unique_lock<std::mutex> lock_blocks();

/// The bytes of one request, which can be read as they arrive. Dropping the last reference abandons
/// the request. The latest whole blocks are also kept for later runs, up to a limit.
class RemoteBlock : public std::enable_shared_from_this<RemoteBlock> {
 public:
  explicit RemoteBlock(ByteRange range);

  ByteRange range() const { return range_; }

  /// For the one thread that fetches it.
  void append(std::span<const uint8_t> bytes);
  /// Has no effect on a block that is whole.
  void fail_with(std::string message);

  /// Null unless the bytes up to `end` arrive within `patience`. Throws SourceError if none will.
  const uint8_t* bytes_until(size_t end, std::chrono::milliseconds patience) const;

  // These need the lock.
  bool has_failed() const { return failure_.has_value(); }
  /// Whether the thread that fetches it was left behind by a `fork`.
  bool is_orphan() const;
  void stop_keeping();

 private:
  ByteRange range_;
  Buffer bytes_;
  Reservation reservation_;
  size_t process_;
  size_t filled_ = 0;
  mutable bool is_awaited_ = false;
  std::optional<std::string> failure_;
  std::optional<std::list<std::shared_ptr<RemoteBlock>>::iterator> kept_at_;
};

using RemoteBlockPtr = std::shared_ptr<RemoteBlock>;

}  // namespace kote
