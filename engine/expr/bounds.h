// What statistics say about the values in some rows, carried through expressions so that a scan
// can skip rows on which a predicate cannot hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

#include "column/vector.h"

namespace kote {

/// A value widened without loss. Values of one type use one alternative, and so compare.
using Bound = std::variant<int64_t, uint64_t, double, std::string>;

template <class T>
Bound to_bound(const T& value) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return std::string(value.view());
  } else if constexpr (std::is_floating_point_v<T>) {
    return double{value};
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return value;
  } else {
    return int64_t{value};
  }
}

/// The default claims nothing.
struct Bounds {
  struct Range {
    Bound min;
    Bound max;
  };

  /// Holds every value that is neither missing nor NaN. The ends need not occur.
  std::optional<Range> range;
  bool may_be_missing = true;
  bool may_be_present = true;

  static Bounds of_constant(const Vector& value);
  static Bounds of_truth(bool may_be_true, bool may_be_false, bool may_be_missing);

  bool may_be_true() const { return may_be_present && (!range || range->max != Bound(0)); }
  bool may_be_false() const { return may_be_present && (!range || range->min == Bound(0)); }
};

}  // namespace kote
