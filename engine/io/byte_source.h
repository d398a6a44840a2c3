// Where a format's reader gets its bytes.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "column/buffer.h"

namespace kote {

struct ByteRange {
  size_t offset = 0;
  size_t size = 0;

  size_t end() const { return offset + size; }
};

/// Bytes that do not change, read at any offset. Safe for concurrent use.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// For messages.
  virtual const std::string& name() const = 0;
  virtual size_t size() const = 0;
  /// Reads all `size` bytes, or throws SourceError.
  virtual void read(size_t offset, size_t size, void* out) const = 0;
  /// Throws SourceError if the bytes have changed after all.
  virtual void verify() const = 0;

  /// Whether a read that was not expected costs a round trip.
  virtual bool is_remote() const { return false; }
  /// Starts to fetch `ranges`, which stay for as long as the result is held. Up to `slack` bytes
  /// between them may be fetched too, to save requests.
  virtual Owner expect(const std::vector<ByteRange>& /*ranges*/, size_t /*slack*/) const {
    return nullptr;
  }
  /// How many of the first bytes of `range` are here or on their way.
  virtual size_t at_hand(ByteRange range) const { return range.size; }

  bool contains(ByteRange range) const {
    return range.offset <= size() && range.size <= size() - range.offset;
  }
};

using ByteSourcePtr = std::shared_ptr<const ByteSource>;

}  // namespace kote
