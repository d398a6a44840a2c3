#include "exec/join/key_lookup.h"

#include <algorithm>
#include <atomic>

#include "column/cpu.h"
#include "column/gather.h"
#include "column/hash.h"
#include "column/missing.h"
#include "column/value_index.h"

namespace kote {
namespace {

/// A direct array may be this sparse and still take less memory than a hash table's slots and keys.
constexpr size_t kMaxSpanPerRow = 8;
constexpr size_t kFreeSpan = size_t{1} << 16;
constexpr size_t kMaxJoinPartitions = 1024;

}  // namespace

KeyLookup::KeyLookup(std::vector<Vector> keys, Run& run) : keys_(std::move(keys)) {
  find_key_range(run);
  if (key_range_ && keys_.size() == 1 && run.settings().is_on(kIndexKeysDirectly)) {
    const Buffer ends = key_words(*key_range_);
    base_ = ends.as<uint64_t>()[0];
    const uint64_t distance = ends.as<uint64_t>()[1] - base_;
    if (distance <
        std::min<size_t>(kFreeSpan + (kMaxSpanPerRow * keys_.front().size()), kNoId - 1)) {
      fill_direct(distance + 1, run);
      return;
    }
  }
  fill_hashed(run);
}

void KeyLookup::find_key_range(Run& run) {
  const Vector& key = keys_.front();
  if (key.size() == 0 || key.type().is_string() || key.type().is_float() || missing_flags(key))
    return;
  key_range_ = Vector::allocate(key.type(), 2);
  visit_fixed(key.type(), [&]<class T>(T) {
    T* ends = key_range_->data<T>();
    ends[0] = ends[1] = *key.data<T>();
    std::mutex mutex;
    run.parallel_for_rows(key.size(), [&](RowRange rows) {
      const auto [least, most] = vectorized(
          [](const T* values, size_t size) {
            std::pair found(values[0], values[0]);
            for (size_t i = 0; i < size; ++i)
              found = {std::min(found.first, values[i]), std::max(found.second, values[i])};
            return found;
          },
          key.data<T>() + rows.begin, rows.size());
      const std::scoped_lock lock(mutex);
      ends[0] = std::min(ends[0], least);
      ends[1] = std::max(ends[1], most);
    });
  });
}

void KeyLookup::fill_direct(size_t span, Run& run) {
  const Vector& key = keys_.front();
  span_ = span;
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
  if (!direct_) return RowTable::find(partitions_, keys_, probe, found);
  const Vector& key = probe.front();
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
