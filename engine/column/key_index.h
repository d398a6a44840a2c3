// Hash tables that give each distinct key a small number: 0, 1, 2, in order of first appearance.
#pragma once

#include <cstdint>
#include <span>

#include "column/growing_array.h"
#include "column/string_ref.h"
#include "column/text_arena.h"

namespace kote {

inline constexpr uint32_t kNoId = UINT32_MAX;

/// Open addressing. A slot holds an id and the top of its key's hash, which rejects nearly every
/// wrong key without touching it, and lets the table grow without hashing again.
template <class Key>
class HashIndex {
 public:
  /// Appends each key that is not yet in `known` to it, through `keep`. A key's id is its
  /// position there.
  template <class Keep>
  void insert(std::span<const Key> keys, uint32_t* ids, GrowingArray<Key>& known, Keep keep);
  void find(std::span<const Key> keys, uint32_t* ids, const GrowingArray<Key>& known) const;
  /// Indexes keys that were numbered some other way.
  void adopt(const GrowingArray<Key>& known);

 private:
  struct Slot {
    uint32_t hash;
    uint32_t id;
  };

  void reserve(size_t num_keys);
  void place(Slot slot);
  Slot* probe(const Key& key, uint32_t hash, const Key* known) const;
  /// For a block of keys. `known` has at least one.
  template <bool inserts, class Search>
  void probe_all(std::span<const Key> keys, uint32_t* ids, const Key* known, Search search) const;

  Buffer slots_;
  size_t capacity_ = 0;
  int shift_ = 32;
};

/// Numbers 64-bit words: in a direct array while their range is small, then in a hash table.
class WordIndex {
 public:
  void insert(std::span<const uint64_t> keys, uint32_t* ids);
  /// Gives kNoId for an unknown key.
  void find(std::span<const uint64_t> keys, uint32_t* ids) const;

  size_t size() const { return keys_.size(); }
  const uint64_t* keys() const { return keys_.data(); }

 private:
  bool try_cover(std::span<const uint64_t> keys);

  GrowingArray<uint64_t> keys_;
  bool is_direct_ = true;
  /// The id of key `base_ + i` is `direct_[i]`.
  Buffer direct_;
  uint64_t base_ = 0;
  size_t span_ = 0;
  HashIndex<uint64_t> hashed_;
};

/// Numbers strings, and keeps a copy of each.
class StringIndex {
 public:
  void insert(std::span<const StringRef> keys, uint32_t* ids);
  /// Gives kNoId for an unknown key.
  void find(std::span<const StringRef> keys, uint32_t* ids) const;

  size_t size() const { return keys_.size(); }
  const StringRef* keys() const { return keys_.data(); }
  Owner text() const { return arena_.owner(); }

 private:
  GrowingArray<StringRef> keys_;
  TextArena arena_;
  HashIndex<StringRef> hashed_;
};

}  // namespace kote
