#include "io/parquet/plain_decoder.h"

#include "io/bitmap.h"

namespace kote {
namespace {

[[noreturn]] void fail_short() {
  fail<DamagedPage>("a page has fewer values than its header says");
}

Buffer decode_strings(const PageBody& values, size_t count) {
  if (count > values.size / sizeof(uint32_t)) fail_short();
  Buffer strings = Buffer::of<StringRef>(count);
  auto* __restrict out = strings.as<StringRef>();
  const char* data = values.bytes.as<char>();
  const size_t end = values.size;
  size_t position = 0;
  for (size_t i = 0; i < count; ++i) {
    // At the very end this reads padding, and the check below fails whatever that holds.
    const size_t size = load<uint32_t>(data + position);
    const size_t start = position + sizeof(uint32_t);
    position = start + size;
    if (position > end) fail_short();
    out[i] = StringRef::from_padded(data + start, size);
  }
  return strings;
}

/// Nanoseconds of the day, then the Julian day. Dates beyond int64's range wrap, as in Arrow.
uint64_t from_int96(const uint8_t* bytes) {
  constexpr uint64_t kJulianDayOfEpoch = 2'440'588;
  constexpr uint64_t kNanosecondsPerDay = 86'400'000'000'000;
  return ((load<uint32_t>(bytes + 8) - kJulianDayOfEpoch) * kNanosecondsPerDay) +
         load<uint64_t>(bytes);
}

template <class T, class Convert>
Buffer convert_each(const PageBody& values, size_t count, size_t stride, Convert convert) {
  if (count > values.size / stride) fail_short();
  Buffer converted = Buffer::of<T>(count);
  const uint8_t* __restrict in = values.bytes.as();
  T* __restrict out = converted.as<T>();
  for (size_t i = 0; i < count; ++i) out[i] = convert(in + (i * stride));
  return converted;
}

}  // namespace

Buffer decode_plain(const PageBody& values, size_t count, PhysicalType physical, const Type& type) {
  if (physical == PhysicalType::kByteArray) return decode_strings(values, count);
  if (physical == PhysicalType::kInt96)
    return convert_each<uint64_t>(values, count, 12, from_int96);
  if (physical == PhysicalType::kBoolean) {
    if (count > values.size * 8) fail_short();
    Buffer flags = Buffer::allocate(count);
    unpack_bits(values.bytes.as(), 0, count, false, flags.as());
    return flags;
  }
  if (type.width() == 1) return convert_each<uint8_t>(values, count, 4, load<uint8_t>);
  if (type.width() == 2) return convert_each<uint16_t>(values, count, 4, load<uint16_t>);
  if (count > values.size / type.width()) fail_short();
  return values.bytes;
}

}  // namespace kote
