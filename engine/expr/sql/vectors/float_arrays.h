// Vectors: arrays of FLOAT or DOUBLE, whose bytes are their elements.
//
//   float_arrays    reading, converting and checking them
//   lane_sums.h     the inner loop
//   measures.cpp    distances, products and norms
//
// An ARRAY of width 0 is such bytes of any length. It is no type of SQL's: it lets a list of floats
// be measured where it lies, without being packed first.
#pragma once

#include <optional>
#include <string>

#include "expr/sql/scalar.h"

namespace kote::sql {

/// The elements of one array. They need not be aligned.
template <class T>
class FloatArray {
 public:
  explicit FloatArray(std::string_view bytes)
      : bytes_(bytes.data()), size_(bytes.size() / sizeof(T)) {}
  explicit FloatArray(const StringRef& bytes) : FloatArray(bytes.view()) {}

  size_t size() const { return size_; }
  const char* bytes() const { return bytes_; }
  T operator[](size_t index) const { return load<T>(bytes_ + (index * sizeof(T))); }

 private:
  const char* bytes_;
  size_t size_;
};

/// Calls `visit` with a float or a double, whichever `array` holds.
template <class Visit>
auto visit_elements(const SqlType& array, Visit visit) {
  return array.children[0].engine.kind == Kind::kFloat32 ? visit(float{}) : visit(double{});
}

/// Names the first element that is NULL or, unless `only_null`, NaN or infinite, if there is one.
std::optional<std::string> find_fault(const StringRef& array, const SqlType& type, bool only_null);

/// A cast of flat arrays or lists of floats to such an array, which gives NULL for a wrong length.
/// Nothing if an element needs more than C's conversion.
std::optional<Vector> convert_float_arrays(const Vector& values, const SqlType& from,
                                           const SqlType& to);

}  // namespace kote::sql
