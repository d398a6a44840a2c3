#include "io/parquet_output/text_codes.h"

#include <algorithm>

#include "column/gather.h"
#include "column/value_index.h"

namespace kote {
namespace {

/// A writer may repeat the values in each part of its output, so they must be very few.
constexpr size_t kMostCodes = 1024;
constexpr size_t kLeastRowsPerCode = 64;

Vector turn_into_codes(Vector& text, size_t step) {
  const size_t size = text.size();
  const Buffer buffer = Buffer::of<uint32_t>(size);
  const std::span codes(buffer.as<uint32_t>(), size);
  ValueIndex index(text.type());
  for (size_t row = 0; row < size; row += step) {
    index.insert(text.slice(row, std::min(step, size - row)), &codes[row]);
    if (index.size() > std::min(kMostCodes, size / kLeastRowsPerCode)) return {};
  }
  const Vector values = flatten(index.values());
  std::vector<uint32_t> present;
  uint32_t gap = kNoId;
  for (uint32_t id = 0; id < values.size(); ++id) {
    if (values.is_missing(id)) {
      gap = id;
    } else {
      present.push_back(id);
    }
  }
  if (present.empty()) return {};
  Buffer mask;
  if (gap != kNoId) {
    mask = Buffer::allocate(size);
    for (uint8_t* is_missing = mask.as(); uint32_t& code : codes) {
      *is_missing++ = code == gap ? 1 : 0;
      code -= code >= gap && code != 0 ? 1 : 0;
    }
  }
  text = Vector::flat({Kind::kInt32}, size, buffer, mask);
  return gather(values, std::span<const uint32_t>(present));
}

}  // namespace

std::vector<Vector> turn_text_into_codes(Columns& rows, Run& run) {
  std::vector<Vector> values(rows.vectors.size());
  run.parallel_for(values.size(), [&](size_t column) {
    if (!rows.vectors[column].type().is_string()) return;
    values[column] = turn_into_codes(rows.vectors[column], run.settings().batch_rows);
  });
  return values;
}

}  // namespace kote
