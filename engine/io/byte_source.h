// The input and output layer: tables and arrays over files and over other libraries' memory.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace kote {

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
};

using ByteSourcePtr = std::shared_ptr<const ByteSource>;

}  // namespace kote
