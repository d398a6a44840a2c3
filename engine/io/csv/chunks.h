#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "column/buffer.h"
#include "io/byte_source.h"
#include "io/csv/structure.h"

namespace kote::csv {

/// Whole records in memory that may be written to. They end in a line end, and are followed by the
/// source's next byte, or NUL, and by a word or more of readable bytes.
struct Chunk {
  ByteRange range;
  char* text = nullptr;
  /// One more than the range's if the source lacks its last line end.
  size_t size = 0;
};

/// Holds one chunk at a time.
class ChunkBuffer {
 public:
  explicit ChunkBuffer(const ByteSource& source) : source_(source) {}

  /// Reads the bytes of `range` and one more. What is then asked of `chunk` is not read again.
  char* preload(ByteRange range);
  Chunk chunk(ByteRange records);

 private:
  const ByteSource& source_;
  Buffer memory_;
  size_t capacity_ = 0;
  ByteRange loaded_;
};

/// Cuts a source into chunks, for many threads. Whether a line end is quoted depends on all that
/// came before, so the threads read their slices at once, and then take turns for one quick scan.
class ChunkCutter {
 public:
  /// `range` holds whole records.
  ChunkCutter(const Dialect& dialect, ByteRange range, size_t slice_bytes);

  size_t num_slices() const { return (range_.size() + slice_bytes_ - 1) / slice_bytes_; }
  /// The records that end in a slice. Waits for the slices before it, calling `poll` now and then.
  ByteRange cut(size_t slice, ChunkBuffer& buffer, const std::function<void()>& poll);

 private:
  ByteRange range_;
  size_t slice_bytes_;
  std::optional<char> quote_;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  size_t turn_ = 0;
  StructureScanner scanner_;
  size_t next_record_;
};

}  // namespace kote::csv
