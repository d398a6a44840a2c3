#include "exec/aggregate/group_index.h"

#include <bit>
#include <numeric>

#include "column/cpu.h"
#include "column/gather.h"

namespace kote {

GroupIndex::GroupIndex(std::span<const Type> key_types)
    : columns_(key_types.begin(), key_types.end()), pairs_(key_types.size() - 1) {}

void GroupIndex::PairIndex::widen(int new_bits) {
  const size_t count = words.size();
  const Buffer repacked = Buffer::of<uint64_t>(count);
  for (size_t id = 0; id < count; ++id) {
    const uint64_t word = words.keys()[id];
    repacked.as<uint64_t>()[id] = (word >> bits << new_bits) | (word & ((uint64_t{1} << bits) - 1));
  }
  words = {};
  words.insert({repacked.as<uint64_t>(), count}, Buffer::of<uint32_t>(count).as<uint32_t>());
  bits = new_bits;
}

void GroupIndex::insert(std::span<const Vector> keys, uint32_t* groups) {
  const size_t size = keys.front().size();
  if (size == 0) return;
  columns_.front().insert(keys.front(), groups);
  for (size_t key = 1; key < keys.size(); ++key) {
    const Buffer ids = Buffer::of<uint32_t>(size);
    columns_[key].insert(keys[key], ids.as<uint32_t>());
    PairIndex& pair = pairs_[key - 1];
    const auto bits = static_cast<int>(std::bit_width(columns_[key].size() - 1));
    // Repacking is costly for many groups, and by then a direct array is out of reach anyway.
    constexpr size_t kManyGroups = size_t{1} << 17;
    if (bits > pair.bits) pair.widen(pair.words.size() > kManyGroups ? 32 : bits);
    const Buffer words = Buffer::of<uint64_t>(size);
    vectorized(
        [](const uint32_t* high, const uint32_t* low, int shift, uint64_t* out, size_t count) {
          for (size_t i = 0; i < count; ++i) out[i] = (uint64_t{high[i]} << shift) | low[i];
        },
        groups, ids.as<uint32_t>(), pair.bits, words.as<uint64_t>(), size);
    pair.words.insert({words.as<uint64_t>(), size}, groups);
  }
}

std::vector<Vector> GroupIndex::keys() const {
  if (pairs_.empty()) return {columns_.front().values()};
  const size_t count = size();
  const Buffer earlier_buffer = Buffer::of<uint32_t>(count);
  const Buffer ids_buffer = Buffer::of<uint32_t>(count);
  const std::span earlier(earlier_buffer.as<uint32_t>(), count);
  const std::span ids(ids_buffer.as<uint32_t>(), count);
  std::iota(earlier.begin(), earlier.end(), 0);
  std::vector<Vector> keys(columns_.size());
  for (size_t key = columns_.size() - 1; key > 0; --key) {
    const PairIndex& pair = pairs_[key - 1];
    for (size_t group = 0; group < count; ++group) {
      const uint64_t word = pair.words.keys()[earlier[group]];
      ids[group] = static_cast<uint32_t>(word & ((uint64_t{1} << pair.bits) - 1));
      earlier[group] = static_cast<uint32_t>(word >> pair.bits);
    }
    keys[key] = gather(columns_[key].values(), ids);
  }
  keys.front() = gather(columns_.front().values(), earlier);
  return keys;
}

}  // namespace kote
