#include "column/key_index.h"

#include <algorithm>
#include <array>

#include "column/cpu.h"
#include "column/error.h"
#include "column/hash.h"
#include "column/stopping.h"

namespace kote {
namespace {

/// Keys are hashed this many at a time, so that their slots load from memory side by side.
constexpr size_t kProbeBlock = 256;
/// Tables up to this many slots stay in cache, and need no prefetching.
constexpr size_t kCachedSlots = size_t{1} << 14;
/// Up to this many they are kept sparse, so that most keys are in their first slot.
constexpr size_t kSparseSlots = size_t{1} << 16;
constexpr size_t kMaxKeys = size_t{1} << 31;

/// A direct array may always span this many keys, and beyond that a multiple of those it holds.
constexpr size_t kFreeDirectSpan = size_t{1} << 19;
constexpr size_t kDirectSpanPerKey = 8;

/// Long strings may be equal though this is false.
bool are_same_bits(const StringRef& a, const StringRef& b) {
  return ((a.head() ^ b.head()) | (a.tail() ^ b.tail())) == 0;
}
bool are_same_bits(uint64_t a, uint64_t b) { return a == b; }

Buffer empty_slots(size_t bytes) {
  Buffer slots = Buffer::allocate(bytes);
  std::memset(slots.as(), 0xFF, bytes);
  return slots;
}

}  // namespace

template <class Key>
void HashIndex<Key>::place(Slot slot) {
  Slot* slots = slots_.as<Slot>();
  size_t at = uint64_t{slot.hash} >> shift_;
  while (slots[at].id != kNoId) at = (at + 1) & (capacity_ - 1);
  slots[at] = slot;
}

template <class Key>
void HashIndex<Key>::reserve(size_t num_keys) {
  if (num_keys > kMaxKeys) fail<OutOfMemory>("more than ", kMaxKeys, " distinct keys in one table");
  const size_t capacity =
      std::bit_ceil(std::max(2 * num_keys, std::min(8 * num_keys, kSparseSlots)));
  if (capacity <= capacity_) return;
  const Buffer old_slots = std::exchange(slots_, empty_slots(capacity * sizeof(Slot)));
  const size_t old_capacity = std::exchange(capacity_, capacity);
  shift_ = 32 - std::countr_zero(capacity);
  for_each_stoppably(0, old_capacity, [this, slots = old_slots.as<const Slot>()](size_t at) {
    if (slots[at].id != kNoId) place(slots[at]);
  });
}

template <class Key>
inline auto HashIndex<Key>::probe(const Key& key, uint32_t hash, const Key* known) const -> Slot* {
  Slot* slots = slots_.as<Slot>();
  size_t at = uint64_t{hash} >> shift_;
  while (slots[at].id != kNoId && !(slots[at].hash == hash && known[slots[at].id] == key)) {
    at = (at + 1) & (capacity_ - 1);
  }
  return slots + at;
}

template <class Key>
template <bool inserts, class Search>
inline void HashIndex<Key>::probe_all(std::span<const Key> keys, uint32_t* ids, const Key* known,
                                      Search search) const {
  const Slot* slots = slots_.as<Slot>();
  const int shift = shift_;
  const auto hash_at = [&](size_t i) { return static_cast<uint32_t>(hash_of(keys[i]) >> 32); };
  // Most keys are in their first slot. The others wait for `search`, so that the loop over
  // all has no branch to guess.
  std::array<uint32_t, kProbeBlock> hashes;
  std::array<uint32_t, kProbeBlock> waiting;
  size_t num_waiting = 0;
  const auto try_first_slot = [&](size_t i, uint32_t id) {
    ids[i] = id;
    waiting[num_waiting] = static_cast<uint32_t>(i);
    const bool is_empty = id == kNoId;
    const bool is_other = !are_same_bits(known[is_empty ? 0 : id], keys[i]);
    num_waiting += inserts ? is_empty | is_other : !is_empty & is_other;
  };
  if (capacity_ <= kCachedSlots) {
    for (size_t i = 0; i < keys.size(); ++i) {
      hashes[i] = hash_at(i);
      try_first_slot(i, slots[uint64_t{hashes[i]} >> shift].id);
    }
  } else {
    for (size_t i = 0; i < keys.size(); ++i) {
      hashes[i] = hash_at(i);
      __builtin_prefetch(slots + (uint64_t{hashes[i]} >> shift));
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      const uint32_t id = ids[i] = slots[uint64_t{hashes[i]} >> shift].id;
      __builtin_prefetch(known + (id == kNoId ? 0 : id));
    }
    for (size_t i = 0; i < keys.size(); ++i) try_first_slot(i, ids[i]);
  }
  for (const uint32_t i : std::span(waiting).first(num_waiting))
    ids[i] = search(keys[i], hashes[i]);
}

template <class Key>
template <class Keep>
void HashIndex<Key>::insert(std::span<const Key> keys, uint32_t* ids, GrowingArray<Key>& known,
                            Keep keep) {
  const auto search = [&](const Key& key, uint32_t hash) {
    Slot* slot = probe(key, hash, known.data());
    if (slot->id == kNoId) {
      known.push_back(keep(key));
      *slot = {hash, static_cast<uint32_t>(known.size() - 1)};
    }
    return slot->id;
  };
  for (size_t start = 0; start < keys.size(); start += kProbeBlock) {
    const auto block = keys.subspan(start, std::min(kProbeBlock, keys.size() - start));
    reserve(known.size() + block.size());
    probe_all<true>(block, ids + start, known.size() == 0 ? block.data() : known.data(), search);
  }
}

template <class Key>
void HashIndex<Key>::find(std::span<const Key> keys, uint32_t* ids,
                          const GrowingArray<Key>& known) const {
  if (known.size() == 0) return void(std::fill_n(ids, keys.size(), kNoId));
  const auto search = [&](const Key& key, uint32_t hash) {
    return probe(key, hash, known.data())->id;
  };
  for (size_t start = 0; start < keys.size(); start += kProbeBlock) {
    probe_all<false>(keys.subspan(start, std::min(kProbeBlock, keys.size() - start)), ids + start,
                     known.data(), search);
  }
}

template <class Key>
void HashIndex<Key>::adopt(const GrowingArray<Key>& known) {
  reserve(known.size() + 1);
  for (uint32_t id = 0; id < known.size(); ++id) {
    place({static_cast<uint32_t>(hash_of(known[id]) >> 32), id});
  }
}

bool WordIndex::try_cover(std::span<const uint64_t> keys) {
  // Measured from a key that is present, ranges that straddle zero are as short as any other.
  const uint64_t origin = span_ == 0 ? keys.front() : base_;
  auto [low, high] = vectorized(
      [](const uint64_t* words, size_t size, uint64_t from) {
        int64_t least = 0;
        int64_t most = 0;
        for (size_t i = 0; i < size; ++i) {
          const auto distance = static_cast<int64_t>(words[i] - from);
          least = std::min(least, distance);
          most = std::max(most, distance);
        }
        return std::pair(least, most);
      },
      keys.data(), keys.size(), origin);
  const auto old_span = static_cast<int64_t>(span_);
  if (low == 0 && high < old_span) return true;

  const auto limit =
      static_cast<int64_t>(std::max(kFreeDirectSpan, kDirectSpanPerKey * (size() + keys.size())));
  high = std::max(high, old_span - 1);
  if (low < -limit || high > limit || high - low > limit) return false;
  // Leave room on the side that grew, so that sorted keys do not move the array every batch.
  if (low < 0) low -= old_span / 2;
  if (high >= old_span) high += old_span / 2;
  const size_t span = high - low + 1;
  Buffer direct = empty_slots(span * sizeof(uint32_t));
  std::copy_n(direct_.as<uint32_t>(), span_, direct.as<uint32_t>() - low);
  direct_ = std::move(direct);
  base_ = origin + low;
  span_ = span;
  return true;
}

void WordIndex::insert(std::span<const uint64_t> keys, uint32_t* ids) {
  if (keys.empty()) return;
  if (is_direct_ && !try_cover(keys)) {
    is_direct_ = false;
    direct_ = {};
    hashed_.adopt(keys_);
  }
  if (!is_direct_) return hashed_.insert(keys, ids, keys_, [](uint64_t key) { return key; });
  uint32_t* direct = direct_.as<uint32_t>();
  const uint64_t base = base_;
  for (size_t i = 0; i < keys.size(); ++i) {
    uint32_t& id = direct[keys[i] - base];
    if (id == kNoId) [[unlikely]] {
      keys_.push_back(keys[i]);
      id = static_cast<uint32_t>(keys_.size() - 1);
    }
    ids[i] = id;
  }
}

void WordIndex::find(std::span<const uint64_t> keys, uint32_t* ids) const {
  if (!is_direct_) return hashed_.find(keys, ids, keys_);
  if (span_ == 0) return void(std::fill_n(ids, keys.size(), kNoId));
  const uint32_t* direct = direct_.as<uint32_t>();
  for (size_t i = 0; i < keys.size(); ++i) {
    const uint64_t at = keys[i] - base_;
    const uint32_t outside = -static_cast<uint32_t>(at >= span_);
    ids[i] = direct[std::min<uint64_t>(at, span_ - 1)] | outside;
  }
}

void StringIndex::insert(std::span<const StringRef> keys, uint32_t* ids) {
  hashed_.insert(keys, ids, keys_, [&](const StringRef& key) { return arena_.keep(key); });
}

void StringIndex::find(std::span<const StringRef> keys, uint32_t* ids) const {
  hashed_.find(keys, ids, keys_);
}

}  // namespace kote
