#include "exec/aggregate/group_index.h"

#include <bit>
#include <numeric>

#include "column/cpu.h"
#include "column/gather.h"

namespace kote {
namespace {

int bits_for(const ValueIndex& ids) { return static_cast<int>(std::bit_width(ids.size() - 1)); }

}  // namespace

GroupIndex::GroupIndex(std::span<const Type> key_types)
    : columns_(key_types.begin(), key_types.end()), pairs_(key_types.size() - 1) {
  for (size_t key = 1; key < key_types.size(); ++key) {
    if (key_types[key].is_string()) pairs_[key - 1].sole_texts.emplace(key_types[key]);
  }
}

void GroupIndex::PairIndex::number_texts(ValueIndex& next_key) {
  const std::optional<SoleTexts> texts = std::exchange(sole_texts, std::nullopt);
  if (!texts || texts->size() == 0) return;
  next_key.insert(texts->by_group(), sole_ids.emplace().extend(texts->size()));
  bits = bits_for(next_key);
}

uint64_t GroupIndex::PairIndex::word_of(uint32_t group) const {
  return sole_ids ? (uint64_t{group} << bits) | (*sole_ids)[group] : words.keys()[group];
}

bool GroupIndex::PairIndex::try_follow(std::span<const uint32_t> groups, const uint32_t* ids,
                                       size_t num_groups) {
  if (!sole_ids) return false;
  const size_t num_known = sole_ids->size();
  // Groups appear in order, so each row's id is written where the next new group's would go.
  sole_ids->extend(num_groups + 1 - num_known);
  uint32_t* sole = sole_ids->data();
  size_t next = num_known;
  uint32_t differences = 0;
  for (size_t row = 0; row < groups.size(); ++row) {
    sole[next] = ids[row];
    next += groups[row] == next ? 1 : 0;
    differences |= sole[groups[row]] ^ ids[row];
  }
  sole_ids->shrink_to(differences == 0 ? num_groups : num_known);
  return differences == 0;
}

void GroupIndex::PairIndex::repack(int new_bits) {
  const size_t count = size();
  const Buffer repacked = Buffer::of<uint64_t>(count);
  for (size_t id = 0; id < count; ++id) {
    const uint64_t word = word_of(id);
    repacked.as<uint64_t>()[id] = (word >> bits << new_bits) | (word & ((uint64_t{1} << bits) - 1));
  }
  words = {};
  sole_ids.reset();
  words.insert({repacked.as<uint64_t>(), count}, Buffer::of<uint32_t>(count).as<uint32_t>());
  bits = new_bits;
}

void GroupIndex::insert(std::span<const Vector> keys, uint32_t* groups) {
  const size_t size = keys.front().size();
  if (size == 0) return;
  columns_.front().insert(keys.front(), groups);
  for (size_t key = 1; key < keys.size(); ++key) {
    PairIndex& pair = pairs_[key - 1];
    if (pair.sole_texts && pair.sole_texts->try_add({groups, size}, keys[key])) continue;
    pair.number_texts(columns_[key]);
    const Buffer ids = Buffer::of<uint32_t>(size);
    columns_[key].insert(keys[key], ids.as<uint32_t>());
    const int bits = bits_for(columns_[key]);
    if (pair.try_follow({groups, size}, ids.as<uint32_t>(), size_by(key))) {
      pair.bits = bits;
      continue;
    }
    // Repacking is costly for many groups, and by then a direct array is out of reach anyway.
    constexpr size_t kManyGroups = size_t{1} << 17;
    if (pair.sole_ids || bits > pair.bits) pair.repack(pair.size() > kManyGroups ? 32 : bits);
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
    if (pair.sole_texts) {
      const Vector texts = pair.sole_texts->by_group();
      keys[key] = count != 0 && texts.size() == count ? texts : gather(texts, earlier);
      continue;
    }
    for (size_t group = 0; group < count; ++group) {
      const uint64_t word = pair.word_of(earlier[group]);
      ids[group] = static_cast<uint32_t>(word & ((uint64_t{1} << pair.bits) - 1));
      earlier[group] = static_cast<uint32_t>(word >> pair.bits);
    }
    keys[key] = gather(columns_[key].values(), ids);
  }
  keys.front() = gather(columns_.front().values(), earlier);
  return keys;
}

}  // namespace kote
