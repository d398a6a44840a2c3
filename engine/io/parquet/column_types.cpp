#include "io/parquet/column_types.h"

#include <arrow/type.h>
#include <parquet/schema.h>

#include <array>

namespace kote {
namespace {

constexpr int kMaxInt64Digits = 18;
constexpr int kMaxWideDigits = 38;

TimeUnit unit_of(arrow::TimeUnit::type unit) {
  constexpr std::array kUnits{TimeUnit::kSecond, TimeUnit::kMilli, TimeUnit::kMicro,
                              TimeUnit::kNano};
  return kUnits.at(unit);
}

}  // namespace

std::optional<Type> engine_type(const arrow::DataType& type,
                                const parquet::ColumnDescriptor& leaf) {
  const parquet::Type::type physical = leaf.physical_type();
  using enum arrow::Type::type;
  const auto stored_as = [&](parquet::Type::type expected, Type result) {
    return physical == expected ? std::optional(result) : std::nullopt;
  };
  switch (type.id()) {
    case BOOL: return stored_as(parquet::Type::BOOLEAN, {Kind::kBool});
    case INT8: return stored_as(parquet::Type::INT32, {Kind::kInt8});
    case INT16: return stored_as(parquet::Type::INT32, {Kind::kInt16});
    case INT32: return stored_as(parquet::Type::INT32, {Kind::kInt32});
    case INT64: return stored_as(parquet::Type::INT64, {Kind::kInt64});
    case UINT8: return stored_as(parquet::Type::INT32, {Kind::kUInt8});
    case UINT16: return stored_as(parquet::Type::INT32, {Kind::kUInt16});
    case UINT32: return stored_as(parquet::Type::INT32, {Kind::kUInt32});
    case UINT64: return stored_as(parquet::Type::INT64, {Kind::kUInt64});
    case FLOAT: return stored_as(parquet::Type::FLOAT, {Kind::kFloat32});
    case DOUBLE: return stored_as(parquet::Type::DOUBLE, {Kind::kFloat64});
    case DATE32: return stored_as(parquet::Type::INT32, {Kind::kDate});
    case STRING:
    case LARGE_STRING:
    case STRING_VIEW: return stored_as(parquet::Type::BYTE_ARRAY, {Kind::kString});
    case DURATION: {
      const TimeUnit unit = unit_of(static_cast<const arrow::DurationType&>(type).unit());
      return stored_as(parquet::Type::INT64, {.kind = Kind::kDuration, .unit = unit});
    }
    case TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      const Type result{.kind = Kind::kTimestamp,
                        .unit = unit_of(timestamp.unit()),
                        .zone = intern_zone(timestamp.timezone())};
      const bool is_legacy = physical == parquet::Type::INT96 && result.unit == TimeUnit::kNano;
      return is_legacy ? result : stored_as(parquet::Type::INT64, result);
    }
    case DICTIONARY:
      return engine_type(*static_cast<const arrow::DictionaryType&>(type).value_type(), leaf);
    default: return std::nullopt;
  }
}

std::optional<Type> holding_type(const parquet::ColumnDescriptor& leaf) {
  const parquet::LogicalType& logical = *leaf.logical_type();
  const parquet::Type::type physical = leaf.physical_type();
  if (logical.is_decimal()) {
    if (leaf.type_precision() <= kMaxInt64Digits) return kInt64Type;
    if (leaf.type_precision() > kMaxWideDigits) return std::nullopt;
  }
  if (logical.is_time())
    return Type{physical == parquet::Type::INT32 ? Kind::kInt32 : Kind::kInt64};
  const bool is_bytes =
      physical == parquet::Type::BYTE_ARRAY || physical == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  const bool is_known = !logical.is_float16() && !logical.is_null();
  return is_bytes && is_known ? std::optional(Type{Kind::kString}) : std::nullopt;
}

Meaning meaning_of(const parquet::ColumnDescriptor& leaf) {
  if (leaf.logical_type()->is_decimal()) return Meaning::kDecimal;
  return leaf.logical_type()->is_interval() ? Meaning::kInterval : Meaning::kAsStored;
}

}  // namespace kote
