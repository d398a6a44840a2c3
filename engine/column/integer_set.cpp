#include "column/integer_set.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "column/cpu.h"

namespace kote {

bool IntegerSet::try_cover(int64_t first, int64_t end, size_t max_bytes) {
  const bool is_empty = first_ == end_;
  if (!is_empty) {
    if (first >= first_ && end <= end_) return true;
    first = std::min(first, first_);
    end = std::max(end, end_);
  }
  if (static_cast<size_t>(end - first) > max_bytes / sizeof(uint64_t)) return false;
  // Room to spare, or values that come in order would have all the words copied each time.
  const int64_t spare = (end_ - first_) / 2;
  first -= first < first_ ? spare : 0;
  end += end > end_ ? spare : 0;
  Buffer wider = Buffer::zeroed((end - first + 1) * sizeof(uint64_t));
  if (!is_empty) std::ranges::copy(words(), wider.as<uint64_t>() + (first_ - first));
  words_ = std::move(wider);
  first_ = first;
  end_ = end;
  return true;
}

bool IntegerSet::try_add(std::span<const int64_t> values, size_t max_bytes) {
  if (values.empty()) return true;
  const auto [least, greatest] = vectorized(
      [](const int64_t* in, size_t size) {
        std::pair ends(in[0], in[0]);
        for (const int64_t value : std::span(in, size))
          ends = {std::min(ends.first, value), std::max(ends.second, value)};
        return ends;
      },
      values.data(), values.size());
  if (!try_cover(least >> 6, (greatest >> 6) + 1, max_bytes)) return false;
  vectorized(
      [](const int64_t* in, size_t size, uint64_t* out, int64_t first) {
        for (const int64_t value : std::span(in, size))
          out[(value >> 6) - first] |= uint64_t{1} << (value & 63);
      },
      values.data(), values.size(), words().data(), first_);
  return true;
}

bool IntegerSet::try_merge(const IntegerSet& other, size_t max_bytes) {
  if (other.words().empty()) return true;
  if (!try_cover(other.first_, other.end_, max_bytes)) return false;
  const std::span own = words().subspan(other.first_ - first_);
  std::ranges::transform(other.words(), own, own.begin(), std::bit_or());
  return true;
}

std::optional<Vector> IntegerSet::values(size_t most) const {
  size_t count = 0;
  for (const uint64_t word : words()) {
    count += word != 0 ? std::popcount(word) : 0;
    if (count > most) return std::nullopt;
  }
  Vector listed = Vector::allocate(kInt64Type, count);
  auto* next = listed.data<int64_t>();
  for (int64_t place = first_; uint64_t word : words()) {
    for (; word != 0; word &= word - 1) *next++ = (place * 64) + std::countr_zero(word);
    ++place;
  }
  return listed;
}

Vector IntegerSet::contains(const Vector& values) const {
  const auto* in = values.data<int64_t>();
  const uint8_t* mask = values.mask();
  const uint64_t* table = words().data();
  const uint64_t outside = words().size();
  const int64_t first = first_;
  Vector found = Vector::allocate(kBoolType, values.size());
  for (size_t row = 0; uint8_t& flag : std::span(found.data<uint8_t>(), values.size())) {
    const uint64_t word = table[std::min<uint64_t>((in[row] >> 6) - first, outside)];
    flag = (word >> (in[row] & 63)) & (mask != nullptr ? mask[row] ^ 1 : 1);
    ++row;
  }
  return found;
}

}  // namespace kote
