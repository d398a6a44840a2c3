#include "exec/join/key_lookup.h"

#include <algorithm>
#include <atomic>

#include "column/cpu.h"
#include "column/gather.h"
#include "column/hash.h"
#include "column/missing.h"
#include "column/selection.h"

namespace kote {
namespace {

/// A direct array may be this sparse and still take less memory than a hash table's slots and keys.
constexpr size_t kMaxSpanPerRow = 8;
constexpr size_t kFreeSpan = size_t{1} << 16;
constexpr size_t kMaxJoinPartitions = 1024;

/// How many bits are set before `place`.
uint32_t rank_of(uint64_t place, const uint32_t* bits, const uint32_t* ranks) {
  return ranks[place / 32] + std::popcount(bits[place / 32] & ((uint32_t{1} << (place % 32)) - 1));
}

}  // namespace

void drop_missing_keys(Columns& rows, size_t num_keys) {
  for (size_t key = 0; key < num_keys; ++key) {
    if (!missing_flags(rows.vectors[key])) continue;
    const Selection present =
        Selection::from_bytes(present_flags(rows.vectors[key]).as(), rows.num_rows);
    for (Vector& column : rows.vectors) column = present.apply(column);
    rows.num_rows = present.count();
  }
}

KeyLookup::KeyLookup(std::vector<Vector> keys, Run& run)
    : keys_(std::move(keys)), key_range_(KeyRange::of(keys_.front(), run)) {
  const size_t size = keys_.front().size();
  if (key_range_ && keys_.size() == 1 && run.settings().is_on(kIndexKeysDirectly)) {
    base_ = key_range_->base;
    span_ = key_range_->distance + 1;
    if (key_range_->distance < std::min<size_t>(kFreeSpan + (kMaxSpanPerRow * size), kNoId - 1)) {
      fill_direct(run);
      return;
    }
    if (KeyBitmap::suits(*key_range_, size)) {
      bitmap_ = std::make_shared<const KeyBitmap>(keys_.front(), *key_range_, run);
      fill_ranked(run);
      return;
    }
  }
  const bool is_one_small_key = keys_.size() == 1 && size <= run.settings().morsel_rows / 2;
  is_one_small_key ? fill_numbered() : fill_hashed(run);
}

void KeyLookup::fill_numbered() {
  const Vector& key = keys_.front();
  const Buffer ids = Buffer::of<uint32_t>(key.size());
  numbered_.emplace(key.type()).insert(key, ids.as<uint32_t>());
  has_duplicates_ = numbered_->size() != key.size();
  if (!has_duplicates_) return;
  direct_ = Buffer::of<uint32_t>(numbered_->size());
  for (uint32_t row = 0; row < key.size(); ++row)
    direct_.as<uint32_t>()[ids.as<uint32_t>()[row]] = row;
}

void KeyLookup::fill_direct(Run& run) {
  const Vector& key = keys_.front();
  const size_t span = span_;
  direct_ = Buffer::of<uint32_t>(span + 1);
  auto* direct = direct_.as<uint32_t>();
  run.parallel_for_rows(
      span + 1, [&](RowRange slots) { std::fill_n(direct + slots.begin, slots.size(), kNoId); });
  run.parallel_for_rows(key.size(), [&, base = base_](RowRange rows) {
    const Buffer buffer = key_words(key.slice(rows.begin, rows.size()));
    const auto* words = buffer.as<const uint64_t>();
    for (size_t i = 0; i < rows.size(); ++i) {
      __builtin_prefetch(direct + (words[std::min(i + 32, rows.size() - 1)] - base), 1);
      // Of rows with one key, any may win.
      std::atomic_ref(direct[words[i] - base])
          .store(static_cast<uint32_t>(rows.begin + i), std::memory_order_relaxed);
    }
  });
  std::atomic<size_t> num_empty = 0;
  run.parallel_for_rows(span, [&](RowRange slots) {
    num_empty += std::count(direct + slots.begin, direct + slots.end, kNoId);
  });
  has_duplicates_ = span - num_empty != key.size();
}

void KeyLookup::fill_ranked(Run& run) {
  const Vector& key = keys_.front();
  const std::span bits = bitmap_->bits();
  ranks_ = Buffer::of<uint32_t>(bits.size());
  const uint32_t num_keys = vectorized(
      [](std::span<const uint32_t> words, uint32_t* __restrict ranks) {
        uint32_t total = 0;
        for (const uint32_t word : words)
          *ranks++ = std::exchange(total, total + std::popcount(word));
        return total;
      },
      bits, ranks_.as<uint32_t>());
  has_duplicates_ = num_keys != key.size();
  direct_ = Buffer::of<uint32_t>(num_keys);
  run.parallel_for_rows(key.size(), [&](RowRange rows) {
    vectorized(
        [rows, bits, base = base_](const uint64_t* words, const uint32_t* ranks, uint32_t* direct) {
          for (size_t i = 0; i < rows.size(); ++i) {
            std::atomic_ref(direct[rank_of(words[i] - base, bits.data(), ranks)])
                .store(static_cast<uint32_t>(rows.begin + i), std::memory_order_relaxed);
          }
        },
        key_words(key.slice(rows.begin, rows.size())).as<uint64_t>(), ranks_.as<uint32_t>(),
        direct_.as<uint32_t>());
  });
}

void KeyLookup::find_ranked(const Vector& key, uint32_t* found) const {
  std::fill_n(found, key.size(), kNoId);
  const Selection hits = Selection::from_bytes(bitmap_->contains(key).as(), key.size());
  vectorized(
      [&hits, base = base_](const uint64_t* words, const uint32_t* bits, const uint32_t* ranks,
                            const uint32_t* direct, uint32_t* __restrict out) {
        hits.for_each([&](size_t i) { out[i] = rank_of(words[i] - base, bits, ranks); });
        hits.for_each([&](size_t i) { out[i] = direct[out[i]]; });
      },
      key_words(key).as<uint64_t>(), bitmap_->bits().data(), ranks_.as<uint32_t>(),
      direct_.as<uint32_t>(), found);
}

void KeyLookup::fill_hashed(Run& run) {
  const size_t size = keys_.front().size();
  const size_t step = run.settings().morsel_rows;
  partitions_.resize(std::clamp<size_t>(4 * size / step, 1, kMaxJoinPartitions));
  std::vector<PartitionedRows> morsels((size + step - 1) / step);
  run.parallel_for_rows(size, [&](RowRange rows) {
    std::vector<Vector> slices;
    slices.reserve(keys_.size());
    for (const Vector& key : keys_) slices.push_back(key.slice(rows.begin, rows.size()));
    morsels[rows.begin / step] = PartitionedRows(slices, rows.begin, partitions_.size());
  });

  // A small table is made sparse, which makes the end of a probe predictable.
  const size_t slack = size < kFreeSpan / 8 ? 4 : 1;
  std::vector<size_t> sizes(partitions_.size());
  std::vector<size_t> starts{0};
  for (size_t partition = 0; partition < sizes.size(); ++partition) {
    for (const PartitionedRows& morsel : morsels)
      sizes[partition] += slack * morsel.range_of(partition).size();
    starts.push_back(starts.back() + RowTable::capacity_for(sizes[partition]));
  }
  slots_ = Buffer::of<HashedRow>(starts.back());
  std::atomic<bool> has_duplicates = false;
  run.parallel_for(partitions_.size(), [&](size_t partition) {
    RowTable table(slots_.as<HashedRow>() + starts[partition], sizes[partition]);
    std::vector<uint32_t> firsts;
    for (const PartitionedRows& morsel : morsels) {
      const RowRange range = morsel.range_of(partition);
      const auto rows = morsel.rows().subspan(range.begin, range.size());
      firsts.resize(rows.size());
      table.insert(keys_, rows, morsel.hashes().data() + range.begin, firsts.data());
      if (!std::ranges::equal(rows, firsts)) has_duplicates = true;
    }
    partitions_[partition] = table;
  });
  has_duplicates_ = has_duplicates;
}

void KeyLookup::find(Keys probe, uint32_t* found) const {
  if (numbered_) {
    numbered_->find(probe.front(), found);
    for (uint32_t& id : std::span(found, direct_ ? probe.front().size() : 0))
      id = id == kNoId ? kNoId : direct_.as<uint32_t>()[id];
    return;
  }
  if (!direct_) return RowTable::find(partitions_, keys_, probe, found);
  const Vector& key = probe.front();
  if (bitmap_) return find_ranked(key, found);
  const size_t size = key.size();
  const Buffer places = Buffer::of<uint32_t>(size);
  auto* place = places.as<uint32_t>();
  vectorized(
      [](const uint64_t* words, size_t count, uint64_t base, uint64_t span,
         uint32_t* __restrict out) {
        for (size_t i = 0; i < count; ++i)
          out[i] = static_cast<uint32_t>(std::min(words[i] - base, span));
      },
      key_words(key).as<uint64_t>(), size, base_, span_, place);
  if (const uint8_t* mask = key.mask()) {
    for (size_t i = 0; i < size; ++i)
      place[i] = mask[i] != 0 ? static_cast<uint32_t>(span_) : place[i];
  }
  gather_into(direct_.as(), sizeof(uint32_t), std::span<const uint32_t>(place, size), found);
}

}  // namespace kote
