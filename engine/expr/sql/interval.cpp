#include "expr/sql/interval.h"

#include "column/gather.h"

namespace kote::sql {
namespace {

constexpr size_t kLongIntervalSize = StringRef::kInline + (2 * sizeof(int32_t));

}  // namespace

StringRef pack_interval(const Interval& interval, TextArena& arena) {
  const Wide length = interval.length();
  const StringRef head = pack_inline_wide(length);
  if (interval.months == 0 && length == static_cast<int64_t>(length) &&
      Interval::of_micros(static_cast<int64_t>(length)).days == interval.days) {
    return head;
  }
  std::array<char, kLongIntervalSize> bytes{};
  std::memcpy(bytes.data(), head.data(), StringRef::kInline);
  std::memcpy(&bytes[StringRef::kInline], &interval, 2 * sizeof(int32_t));
  return arena.keep(StringRef({bytes.data(), bytes.size()}));
}

Interval unpack_interval(const StringRef& packed) {
  if (packed.size() < StringRef::kInline) return {};
  const Wide length = unpack_inline_wide(packed.data());
  if (packed.size() != kLongIntervalSize) return Interval::of_micros(static_cast<int64_t>(length));
  const char* counts = packed.data() + StringRef::kInline;
  Interval interval{load<int32_t>(counts), load<int32_t>(counts + sizeof(int32_t))};
  interval.micros = static_cast<int64_t>(length - interval.length());
  return interval;
}

Buffer unpack_intervals(const Vector& values) {
  const Vector flat = flatten(values);
  Buffer intervals = Buffer::of<Interval>(flat.size());
  std::transform(flat.data<StringRef>(), flat.data<StringRef>() + flat.size(),
                 intervals.as<Interval>(), unpack_interval);
  return intervals;
}

Vector pack_intervals(const Interval* values, size_t size, Buffer mask) {
  TextArena arena;
  Buffer packed = Buffer::of<StringRef>(size);
  for (size_t row = 0; row < size; ++row) {
    packed.as<StringRef>()[row] = pack_interval(values[row], arena);
  }
  return Vector::flat(kBytesType, size, std::move(packed), std::move(mask), arena.owner());
}

}  // namespace kote::sql
