// Parquet, decoded by the engine. Arrow parses the footer, decompresses, and decodes the rare
// encodings; pages are walked and the common encodings decoded here, so that dictionaries stay
// encoded and a page that no row needs is never read.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "column/type.h"
#include "expr/bounds.h"
#include "io/byte_source.h"

namespace parquet {
class ColumnDescriptor;
}

namespace kote {

/// Thrown with what is wrong. The column's cursor adds the file and the column.
class DamagedPage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// With the format's own numbers.
enum class PhysicalType : uint8_t {
  kBoolean,
  kInt32,
  kInt64,
  kInt96,
  kFloat,
  kDouble,
  kByteArray,
  kFixedLength
};

enum class Meaning : uint8_t { kAsStored, kDecimal, kInterval };

/// A decimal's bytes, which are in two's complement.
template <class Integer>
Integer from_big_endian(std::string_view bytes) {
  __uint128_t bits = !bytes.empty() && static_cast<int8_t>(bytes.front()) < 0 ? ~__uint128_t{0} : 0;
  for (const char byte : bytes) bits = (bits << 8) | static_cast<uint8_t>(byte);
  return static_cast<Integer>(bits);
}

struct Statistics {
  /// Plain-encoded.
  std::optional<std::string> min = {};
  std::optional<std::string> max = {};
  std::optional<int64_t> null_count = {};
};

/// One flat column of one row group.
struct Chunk {
  /// Early writers left the dictionary's header out of `num_bytes`.
  static constexpr size_t kForgivenBytes = 100;

  const parquet::ColumnDescriptor* descriptor;
  PhysicalType physical;
  Meaning meaning;
  /// Of a kFixedLength value; at least 1.
  size_t fixed_length;
  bool is_optional;
  /// Whether the file promises that minima and maxima follow the order of the column's type.
  bool has_ordered_statistics;
  int codec;
  size_t first_page;
  size_t first_data_page;
  size_t num_bytes;
  size_t num_rows;
  Statistics statistics;
  /// Unchecked, and empty where there is none. A Bloom filter may have an offset and no size.
  ByteRange column_index;
  ByteRange offset_index;
  ByteRange bloom_filter;

  /// What `statistics` say of `count` of this chunk's values, read as `type`.
  Bounds bounds(const Statistics& of_values, size_t count, const Type& type) const;
};

}  // namespace kote
