#include "io/parquet/chunk.h"

#include <cmath>
#include <utility>

namespace kote {
namespace {

template <class T>
std::optional<Bound> decode_as(const std::string& bytes) {
  if (bytes.size() != sizeof(T)) return std::nullopt;
  const T value = load<T>(bytes.data());
  return value == value ? std::optional(to_bound(value)) : std::nullopt;
}

std::optional<Bound> decode(const std::string& bytes, PhysicalType physical, const Type& type) {
  const bool is_unsigned = type.is_integer() && !type.is_signed_integer();
  switch (physical) {
    case PhysicalType::kBoolean: return decode_as<uint8_t>(bytes);
    case PhysicalType::kInt32:
      return is_unsigned ? decode_as<uint32_t>(bytes) : decode_as<int32_t>(bytes);
    case PhysicalType::kInt64:
      return is_unsigned ? decode_as<uint64_t>(bytes) : decode_as<int64_t>(bytes);
    case PhysicalType::kFloat: return decode_as<float>(bytes);
    case PhysicalType::kDouble: return decode_as<double>(bytes);
    case PhysicalType::kByteArray:
    case PhysicalType::kFixedLength:
      return type.is_string() ? Bound(bytes) : from_big_endian<int64_t>(bytes);
    case PhysicalType::kInt96: break;
  }
  return std::nullopt;
}

}  // namespace

Bounds Chunk::bounds(const Statistics& of_values, size_t count, const Type& type) const {
  Bounds bounds;
  const bool is_packed = meaning != Meaning::kAsStored && type.is_string();
  if (has_ordered_statistics && !is_packed && of_values.min && of_values.max) {
    std::optional<Bound> min = decode(*of_values.min, physical, type);
    std::optional<Bound> max = decode(*of_values.max, physical, type);
    if (min && max && *min <= *max) bounds.range = {std::move(*min), std::move(*max)};
  }
  // Statistics do not count NaN, and may not tell of a stored NaT.
  const bool may_hold_nat = type.has_nat() && (!bounds.range || bounds.range->min == Bound(kNaT));
  const bool may_hold_sentinel = may_hold_nat || (type.has_sentinel() && type.is_float());
  bounds.may_be_missing = may_hold_sentinel || (is_optional && of_values.null_count != 0);
  bounds.may_be_present = !is_optional || of_values.null_count != static_cast<int64_t>(count);
  return bounds;
}

}  // namespace kote
