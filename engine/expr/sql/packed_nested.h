// Lists, arrays and structs. Each is its elements, one after another, so joining two lists is
// joining their bytes. An element is one of:
//
//   | 2 |                      NULL, which sorts last
//   | 1 | bytes |              a fixed-width value, big-endian and biased so that it sorts
//   | 1 | bytes | 0 |          a string or a packed value, with 255 after each 0 within it
//
// An ARRAY of floats is instead its raw elements, so that it can be scanned in place.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/growing_array.h"
#include "column/text_arena.h"
#include "column/vector.h"
#include "expr/sql/sql_type.h"

namespace kote::sql {

inline constexpr std::string_view kNullElement = "\2";
/// The NaNs that stand for NULL in an array of floats.
inline constexpr uint32_t kNullFloatBits = 0x7FC0'4E55;
inline constexpr uint64_t kNullDoubleBits = 0x7FF8'0000'4E55'4C4C;

/// Appends a row of a flat or constant vector as an element.
void append_element(std::string& packed, const Vector& values, size_t row);
void append_text_element(std::string& packed, std::string_view text);

/// Steps through the elements of one packed value.
class ElementCursor {
 public:
  explicit ElementCursor(std::string_view packed) : rest_(packed) {}

  /// What `next` needs to know of an element's type.
  static size_t width_of(const Type& type) { return type.is_string() ? 0 : type.width(); }

  bool is_done() const { return rest_.empty(); }
  /// The element as it is packed. NULL once there are no more.
  std::string_view next(size_t width) {
    if (width == 0 || rest_.size() <= width || rest_[0] == kNullElement[0])
      return next_of_any_size(width);
    const char* start = rest_.data();
    rest_.remove_prefix(1 + width);
    return {start, 1 + width};
  }

 private:
  std::string_view next_of_any_size(size_t width);
  std::string_view rest_;
};

/// Makes a flat vector of packed elements.
class ElementDecoder {
 public:
  explicit ElementDecoder(Type type) : type_(type), width_(type.width()) {}

  size_t size() const { return mask_.size(); }
  void add(std::string_view element);
  Vector finish();

 private:
  Type type_;
  size_t width_;
  GrowingArray<char> values_;
  GrowingArray<uint8_t> mask_;
  bool has_null_ = false;
  TextArena arena_;
  std::string unescaped_;
};

struct UnpackedLists {
  /// int64, one more than there are rows, from 0. A NULL list is empty.
  Buffer offsets;
  /// Flat.
  Vector elements;
};

/// `lists` is a LIST or an ARRAY in any encoding.
UnpackedLists unpack_lists(const Vector& lists, const SqlType& type);
/// Row i has the elements from offsets[i] to offsets[i + 1]. The result is flat.
Vector pack_lists(std::span<const int64_t> offsets, const Vector& elements, const SqlType& type,
                  Buffer mask = {});

/// A flat vector for each field. The fields of a NULL struct are NULL.
std::vector<Vector> unpack_structs(const Vector& structs, const SqlType& type);
/// There is at least one field. This also makes a LIST of values of one type.
Vector pack_structs(std::span<const Vector> fields, Buffer mask = {});

}  // namespace kote::sql
