// Text beyond these limits is refused as soon as that shows, and before it is held in memory.
#pragma once

#include "io/csv/dialect.h"

namespace kote::csv {

inline constexpr size_t kMaxRecordBytes = size_t{256} << 20;
inline constexpr size_t kMaxFields = 1'000'000;

class Oversized : public Malformed {
 public:
  using Malformed::Malformed;
};

inline void check_record_size(ByteRange record) {
  if (record.size() > kMaxRecordBytes)
    throw Oversized(record.begin, "a record is over 256 MiB long, or a quote is never closed");
}

inline void check_field_count(size_t count, size_t offset) {
  if (count > kMaxFields) throw Oversized(offset, "a record has over a million columns");
}

/// Short rows under a wide header make a small text a vast table. `sample` became `num_cells`.
inline void check_padding(ByteRange sample, size_t num_cells, size_t text_size) {
  constexpr size_t kLeastTelling = size_t{1} << 22;
  constexpr size_t kMaxCellsPerByte = 64;
  constexpr size_t kMaxCells = size_t{1} << 32;
  if (num_cells < kLeastTelling) return;
  const size_t per_byte = num_cells / sample.size();
  if (per_byte > kMaxCellsPerByte && text_size > kMaxCells / per_byte)
    throw Oversized(sample.begin, "rows so short would be padded to over 4 billion cells");
}

}  // namespace kote::csv
