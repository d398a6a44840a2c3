#include "exec/aggregate/ascending_keys.h"

#include <algorithm>

#include "column/gather.h"
#include "column/value_index.h"

namespace kote {

bool AscendingKeys::suits(std::span<const Type> key_types) {
  if (key_types.size() != 1) return false;
  const Type& type = key_types.front();
  return type.is_integer() || type.has_ticks() || type.kind == Kind::kDate;
}

bool AscendingKeys::try_insert(const Vector& key, uint32_t* groups) {
  const size_t count = key.size();
  const Vector flat = flatten(key);
  if (flat.mask() != nullptr && std::memchr(flat.mask(), 1, count) != nullptr) return false;
  const Buffer buffer = key_words(flat);
  const std::span words(buffer.as<const int64_t>(), count);
  const size_t before = size();
  if (before + count > kNoId / 2 || (before != 0 && words.front() < words_[before - 1]) ||
      !std::ranges::is_sorted(words)) {
    return false;
  }
  if (before == 0) words_.push_back(words.front());
  // The latest key, then the new ones.
  const Buffer distinct = Buffer::of<int64_t>(count + 1);
  auto* __restrict keys = distinct.as<int64_t>();
  const size_t latest = size() - 1;
  int64_t previous = words_[latest];
  size_t num_new = 0;
  for (size_t row = 0; row < count; ++row) {
    num_new += words[row] != previous ? 1 : 0;
    keys[num_new] = previous = words[row];
    groups[row] = static_cast<uint32_t>(latest + num_new);
  }
  std::copy_n(keys + 1, num_new, words_.extend(num_new));
  return true;
}

Vector AscendingKeys::values_of(std::span<const int64_t> words) const {
  Vector values = Vector::allocate(type_, words.size());
  visit_fixed(type_, [&]<class T>(T) {
    std::ranges::transform(words, values.data<T>(),
                           [](int64_t word) { return static_cast<T>(word); });
  });
  return values;
}

}  // namespace kote
