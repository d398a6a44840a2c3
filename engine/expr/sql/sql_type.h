// SQL's values. Each type is held in one of the engine's; those that are neither numbers nor text
// are packed into byte strings whose order is the order of the values.
//
//   sql_type.h, wide.h, interval.h, packed_nested.h     the types, and how each is packed
//   scalar.h, rows.h                                    how a function is declared
//   casts/ numbers/ strings/ dates/ nested/ vectors/    the functions, by family
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "column/type.h"

namespace kote::sql {

inline constexpr Type kBytesType{Kind::kString};
inline constexpr int kMaxNarrowDigits = 18;
inline constexpr int kMaxDigits = 38;

/// Types of a family differ only in their engine type, or in their digits.
enum class Family : uint8_t {
  kNull,
  kBoolean,
  kInteger,  // HUGEINT is packed, as wide.h says.
  kFloat,
  kDecimal,  // A scaled int64, or packed if it has more than kMaxNarrowDigits.
  kText,
  kBlob,
  kUuid,  // 16 bytes, in the order that they are written.
  kEnum,  // int32 positions in `names`.
  kDate,
  kTime,
  kTimestamp,
  kInterval,
  kList,
  kArray,
  kStruct,
};

/// The mirror of kote.sql_types.SqlType.
struct SqlType {
  Family family = Family::kNull;
  Type engine = {Kind::kInt32};
  /// A decimal's digits, or an array's length.
  int width = 0;
  int scale = 0;
  std::vector<SqlType> children = {};
  /// Of a struct's fields, or an enum's values.
  std::vector<std::string> names = {};
  /// As SQL spells it, for messages.
  std::string name = {};

  bool is_exact() const { return family == Family::kInteger || family == Family::kDecimal; }
  bool is_wide() const { return is_exact() && engine.is_string(); }
  bool is_list() const { return family == Family::kList || family == Family::kArray; }
  bool is_nested() const { return is_list() || family == Family::kStruct; }
  /// Whether a value is its raw little-endian floats.
  bool is_raw_array() const { return family == Family::kArray && children[0].engine.is_float(); }
};

}  // namespace kote::sql
