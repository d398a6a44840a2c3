// An operator first tries to work in memory. If its rows outgrow the room that it
// has, it reads them again into files, in pieces that do fit, and works on those as it always does.
//
// A segment is a few thousand rows on disk, a column after another, of which any range can be read:
//
//   fixed width:  | values | mask |
//   strings:      | offsets | text | mask |
//
// Offsets, and values of 8 bytes, are stored as their distance from the least, in 1 to 8 bytes.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "column/growing_array.h"
#include "column/spill_file.h"
#include "plan/table.h"

namespace kote {

/// The files of one operator. Writers get one each while they can, since a file takes one write at
/// a time. Safe for concurrent use.
class SpillSpace {
 public:
  struct Place {
    const SpillFile* file = nullptr;
    size_t offset = 0;
  };

  Place append(std::span<const std::byte> bytes);

 private:
  struct OpenFile {
    SpillFile file;
    size_t size = 0;
    size_t num_writers = 0;
  };

  std::mutex mutex_;
  std::deque<OpenFile> files_;
};

using SpillSpacePtr = std::shared_ptr<SpillSpace>;

class Segment {
 public:
  /// `scratch` is reused from one segment to the next.
  Segment(std::span<const Vector> columns, size_t num_rows, SpillSpace& space,
          GrowingArray<std::byte>& scratch);

  size_t num_rows() const { return num_rows_; }
  /// What its rows take in memory.
  size_t weight() const { return weight_; }
  Vector read(size_t column, Type type, RowRange rows) const;

 private:
  /// Offsets are from the start of the segment.
  struct Layout {
    size_t values = 0;
    size_t width = 0;
    uint64_t least = 0;
    size_t text = 0;
    std::optional<size_t> mask;
  };

  static Layout append_words(std::span<const uint64_t> words, GrowingArray<std::byte>& out);
  static Layout append_strings(const Vector& strings, GrowingArray<std::byte>& out);
  Buffer read_bytes(size_t offset, size_t size) const;
  Buffer read_words(const Layout& layout, RowRange rows) const;

  SpillSpace::Place place_;
  size_t num_rows_;
  size_t weight_ = 0;
  std::vector<Layout> columns_;
};

}  // namespace kote
