#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <string_view>
#include <type_traits>

#include "column/error.h"
#include "column/string_ref.h"

namespace kote {

enum class Kind : uint8_t {
  kBool,  // One byte, 0 or 1.
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,  // Only moved and cast.
  kFloat32,
  kFloat64,
  kString,
  kDate,       // int32 days.
  kTimestamp,  // int64 ticks, in UTC if there is a zone.
  kDuration,   // int64 ticks.
};

enum class TimeUnit : uint8_t { kNone, kSecond, kMilli, kMicro, kNano };

/// How a missing value is told from the others.
enum class Missing : uint8_t {
  kMask,      // A vector may carry a mask. NaN is an ordinary value.
  kSentinel,  // NaN, or kNaT for times. A vector never carries a mask.
};

inline constexpr int64_t kNaT = std::numeric_limits<int64_t>::min();

struct Type {
  Kind kind = Kind::kBool;
  Missing missing = Missing::kMask;
  TimeUnit unit = TimeUnit::kNone;
  /// From `intern_zone`, or null for none.
  const char* zone = nullptr;

  bool operator==(const Type&) const = default;

  bool is_signed_integer() const { return kind >= Kind::kInt8 && kind <= Kind::kInt64; }
  bool is_integer() const { return kind >= Kind::kInt8 && kind <= Kind::kUInt64; }
  bool is_float() const { return kind == Kind::kFloat32 || kind == Kind::kFloat64; }
  bool is_number() const { return is_integer() || is_float(); }
  bool is_string() const { return kind == Kind::kString; }
  bool has_ticks() const { return kind == Kind::kTimestamp || kind == Kind::kDuration; }
  bool has_sentinel() const { return missing == Missing::kSentinel; }
  bool has_nat() const { return has_sentinel() && has_ticks(); }
  size_t width() const;
  Type with(Missing rule) const { return {kind, rule, unit, zone}; }
};

inline constexpr Type kBoolType{Kind::kBool};
inline constexpr Type kInt64Type{Kind::kInt64};
inline constexpr Type kDoubleType{Kind::kFloat64, Missing::kSentinel};
inline constexpr Type kTextType{Kind::kString};

/// A pointer that is equal for equal names and lives for ever; null for the empty name.
const char* intern_zone(std::string_view name);

std::string_view name_of(Kind kind);
std::string_view name_of(TimeUnit unit);
std::ostream& operator<<(std::ostream& out, const Type& type);

/// The value that stands for "missing" under Missing::kSentinel. uint16_t is a float16's bits.
template <class T>
constexpr T sentinel() {
  if constexpr (std::is_floating_point_v<T>) return std::numeric_limits<T>::quiet_NaN();
  if constexpr (std::is_same_v<T, int64_t>) return kNaT;
  if constexpr (std::is_same_v<T, uint16_t>) return 0x7E00;
  return T{};
}

/// Whether `value` is missing, given that its type has a sentinel.
template <class T>
constexpr bool is_sentinel(const T& value) {
  if constexpr (std::is_floating_point_v<T>) return value != value;
  if constexpr (std::is_same_v<T, int64_t>) return value == kNaT;
  if constexpr (std::is_same_v<T, uint16_t>) return (value & 0x7FFF) > 0x7C00;
  return false;
}

/// Calls `visit(T{})` with the C++ type that holds values of any kind but strings.
template <class Visit>
decltype(auto) visit_fixed(const Type& type, Visit visit) {
  switch (type.kind) {
    case Kind::kInt8: return visit(int8_t{});
    case Kind::kInt16: return visit(int16_t{});
    case Kind::kInt32:
    case Kind::kDate: return visit(int32_t{});
    case Kind::kInt64:
    case Kind::kTimestamp:
    case Kind::kDuration: return visit(int64_t{});
    case Kind::kBool:
    case Kind::kUInt8: return visit(uint8_t{});
    case Kind::kUInt16:
    case Kind::kFloat16: return visit(uint16_t{});
    case Kind::kUInt32: return visit(uint32_t{});
    case Kind::kUInt64: return visit(uint64_t{});
    case Kind::kFloat32: return visit(float{});
    case Kind::kFloat64: return visit(double{});
    case Kind::kString: break;
  }
  fail("expected a number or a time, not ", type);
}

/// Calls `visit(T{})` with the C++ type that holds values of `type`.
template <class Visit>
decltype(auto) visit_type(const Type& type, Visit visit) {
  if (type.is_string()) return visit(StringRef{});
  return visit_fixed(type, visit);
}

/// Calls `visit(T{})` with some type of that many bytes, for code that only moves values.
template <class Visit>
decltype(auto) visit_width(size_t width, Visit visit) {
  switch (width) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    default: return visit(StringRef{});
  }
}

inline size_t Type::width() const {
  return visit_type(*this, []<class T>(T) { return sizeof(T); });
}

}  // namespace kote
