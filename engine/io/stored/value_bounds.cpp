#include "io/stored/value_bounds.h"

#include <cmath>

#include "column/missing.h"

namespace kote::stored {
namespace {

constexpr size_t kLongestBound = 48;

std::optional<Bounds::Range> shortened(std::string_view least, std::string_view most) {
  std::string above(most.substr(0, kLongestBound));
  if (most.size() > kLongestBound) {
    while (!above.empty() && above.back() == '\xFF') above.pop_back();
    if (above.empty()) return std::nullopt;
    above.back() = static_cast<char>(static_cast<uint8_t>(above.back()) + 1);
  }
  return Bounds::Range{std::string(least.substr(0, kLongestBound)), std::move(above)};
}

}  // namespace

Bounds bounds_of_values(const Vector& values) {
  const uint8_t* mask = values.mask();
  const size_t size = values.size();
  const size_t first = mask == nullptr ? 0 : std::find(mask, mask + size, 0) - mask;
  Bounds bounds{.may_be_missing = mask != nullptr && any_flag(mask, size),
                .may_be_present = first < size};
  if (!bounds.may_be_present) return bounds;
  visit_type(values.type(), [&]<class T>(T) {
    const T* data = values.data<T>();
    T least = data[first];
    T most = least;
    for (size_t row = first; row < size; ++row) {
      if (mask != nullptr && mask[row] != 0) continue;
      if constexpr (std::is_floating_point_v<T>) {
        if (!std::isfinite(data[row])) return;
      }
      least = std::min(least, data[row]);
      most = std::max(most, data[row]);
    }
    if constexpr (std::is_same_v<T, StringRef>) {
      bounds.range = shortened(least.view(), most.view());
    } else {
      bounds.range = {to_bound(least), to_bound(most)};
    }
  });
  return bounds;
}

Bounds bounds_of_both(Bounds first, const Bounds& second) {
  first.may_be_missing |= second.may_be_missing;
  if (!second.may_be_present) return first;
  if (!std::exchange(first.may_be_present, true) || !second.range) {
    first.range = second.range;
  } else if (first.range) {
    first.range->min = std::min(first.range->min, second.range->min);
    first.range->max = std::max(first.range->max, second.range->max);
  }
  return first;
}

}  // namespace kote::stored
