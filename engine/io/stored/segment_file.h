#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "column/error.h"

namespace kote::stored {

/// A mapped file whose blocks are each compared with a checksum before their first use. It holds no
/// descriptor, and outlives its name. Safe for concurrent use.
class SegmentFile {
 public:
  static constexpr size_t kBlockSize = size_t{1} << 16;

  /// Throws SourceError unless the file can be mapped and has that size.
  SegmentFile(std::string path, size_t size, std::vector<uint64_t> checksums);
  SegmentFile(const SegmentFile&) = delete;
  SegmentFile& operator=(const SegmentFile&) = delete;
  ~SegmentFile();

  static std::vector<uint64_t> checksums_of(std::span<const uint8_t> bytes);

  size_t size() const { return size_; }
  /// For bytes that are checked some other way.
  const uint8_t* unchecked(size_t offset) const { return data_ + offset; }
  const uint8_t* checked(size_t offset, size_t size) const;
  bool is_checked(size_t offset, size_t size) const;

  /// Throws if the file was cut, since reading it would then end the process. If it was written to,
  /// all is checked anew. The result differs from the last one just then.
  int64_t look_again() const;

  [[noreturn]] void damaged(const std::string& how) const;

 private:
  std::string path_;
  size_t size_;
  const uint8_t* data_ = nullptr;
  uint64_t inode_ = 0;
  std::vector<uint64_t> checksums_;
  mutable std::vector<std::atomic<bool>> is_sound_;
  mutable std::atomic<int64_t> modified_ = 0;
};

}  // namespace kote::stored
