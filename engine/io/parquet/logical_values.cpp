#include "io/parquet/logical_values.h"

#include "column/growing_array.h"
#include "expr/sql/interval.h"
#include "io/parquet/plain_decoder.h"

namespace kote {
namespace {

template <class Visit>
void for_each_stored(const PageBody& values, size_t count, const Chunk& chunk, Visit visit) {
  if (chunk.physical == PhysicalType::kByteArray) {
    const Buffer strings = decode_plain(values, count, chunk.physical, Type{Kind::kString});
    for (const StringRef& string : std::span(strings.as<StringRef>(), count)) visit(string.view());
    return;
  }
  const size_t length = chunk.fixed_length;
  for (size_t i = 0; i < count; ++i)
    visit(std::string_view(values.bytes.as<char>() + (i * length), length));
}

PageBody as_int64(const PageBody& values, size_t count, const Chunk& chunk) {
  const Buffer numbers = Buffer::of<int64_t>(count);
  auto* next = numbers.as<int64_t>();
  if (chunk.physical == PhysicalType::kInt32) {
    for (size_t i = 0; i < count; ++i) next[i] = load<int32_t>(values.bytes.as() + (4 * i));
  } else if (chunk.physical == PhysicalType::kFixedLength && chunk.fixed_length <= 8) {
    // Each load may run into the next value, or the padding.
    const size_t length = chunk.fixed_length;
    for (size_t i = 0; i < count; ++i) {
      const uint64_t word = __builtin_bswap64(load<uint64_t>(values.bytes.as() + (length * i)));
      next[i] = static_cast<int64_t>(word) >> (64 - (8 * length));
    }
  } else {
    for_each_stored(values, count, chunk,
                    [&](std::string_view bytes) { *next++ = from_big_endian<int64_t>(bytes); });
  }
  return {numbers, count * sizeof(int64_t)};
}

/// Months, days and milliseconds.
sql::Interval interval_of(std::string_view bytes) {
  return {load<int32_t>(bytes.data()), load<int32_t>(&bytes[4]),
          int64_t{load<uint32_t>(&bytes[8])} * 1000};
}

PageBody as_byte_arrays(const PageBody& values, size_t count, const Chunk& chunk) {
  GrowingArray<char> plain;
  TextArena arena;
  for_each_stored(values, count, chunk, [&](std::string_view bytes) {
    StringRef value(bytes);
    if (chunk.meaning == Meaning::kDecimal)
      value = sql::pack_wide(from_big_endian<sql::Wide>(bytes), arena);
    if (chunk.meaning == Meaning::kInterval) value = sql::pack_interval(interval_of(bytes), arena);
    const auto size = static_cast<uint32_t>(value.size());
    std::memcpy(plain.extend(sizeof(size)), &size, sizeof(size));
    std::copy_n(value.data(), size, plain.extend(size));
  });
  return {plain.buffer(), plain.size()};
}

}  // namespace

PhysicalType to_engine_form(PageBody& values, size_t count, const Chunk& chunk, const Type& type) {
  const bool is_converted =
      chunk.physical == PhysicalType::kFixedLength ||
      (chunk.meaning == Meaning::kDecimal && chunk.physical != PhysicalType::kInt64);
  if (!is_converted) return chunk.physical;
  const size_t least_length = chunk.physical == PhysicalType::kFixedLength ? chunk.fixed_length : 4;
  if (count > values.size / least_length)
    fail<DamagedPage>("a page has fewer values than its header says");
  if (count != 0)
    values =
        type.is_string() ? as_byte_arrays(values, count, chunk) : as_int64(values, count, chunk);
  return type.is_string() ? PhysicalType::kByteArray : PhysicalType::kInt64;
}

}  // namespace kote
