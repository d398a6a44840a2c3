#include "exec/row_table.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "column/gather.h"
#include "column/hash.h"

namespace kote {
namespace {

constexpr size_t kRowBlock = 128;
constexpr size_t kRowsPerCacheLine = 64 / sizeof(uint32_t);

template <class T>
bool are_same_key(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) return (a == b) | ((a != a) & (b != b));
  return a == b;
}

/// Where the values of these rows are stored. `places` has room for them.
const uint32_t* places_of(const Vector& key, std::span<const uint32_t> rows, uint32_t* places) {
  if (!key.is_encoded()) return rows.data();
  gather_into(key.codes(), sizeof(uint32_t), rows, places);
  return places;
}

/// Sets `differs[i]` where row `lefts[i]` of `left` is not row `rights[i]` of `right`. For at most
/// a block of rows.
void compare_rows(Keys left, const uint32_t* lefts, Keys right, const uint32_t* rights,
                  size_t count, uint8_t* differs) {
  if (count == 0) return;
  std::fill_n(differs, count, 0);
  std::array<uint32_t, kRowBlock> left_places;
  std::array<uint32_t, kRowBlock> right_places;
  for (size_t key = 0; key < left.size(); ++key) {
    const uint32_t* left_rows = places_of(left[key], {lefts, count}, left_places.data());
    const uint32_t* right_rows = places_of(right[key], {rights, count}, right_places.data());
    const uint8_t* left_mask = left[key].stored().mask();
    const uint8_t* right_mask = right[key].stored().mask();
    visit_type(left[key].type(), [&]<class T>(T) {
      const T* a = left[key].stored().data<T>();
      const T* b = right[key].stored().data<T>();
      for (size_t i = 0; i < count; ++i) __builtin_prefetch(b + right_rows[i]);
      if constexpr (std::is_same_v<T, StringRef>) {
        for (size_t i = 0; i < count; ++i) {
          for (const StringRef* text : {a + left_rows[i], b + right_rows[i]}) {
            text->prefetch();
            __builtin_prefetch(text->data() + text->size());
          }
        }
      }
      for (size_t i = 0; i < count; ++i) {
        const bool a_is_masked = left_mask != nullptr && left_mask[left_rows[i]] != 0;
        const bool b_is_masked = right_mask != nullptr && right_mask[right_rows[i]] != 0;
        const bool is_same = a_is_masked || b_is_masked
                                 ? a_is_masked == b_is_masked
                                 : are_same_key(a[left_rows[i]], b[right_rows[i]]);
        differs[i] |= is_same ? 0 : 1;
      }
    });
  }
}

bool are_same_row(Keys left, uint32_t left_row, Keys right, uint32_t right_row) {
  uint8_t differs = 0;
  compare_rows(left, &left_row, right, &right_row, 1, &differs);
  return differs == 0;
}

/// Pairs of rows whose hashes are equal, within one block.
struct Candidates {
  std::array<uint32_t, kRowBlock> places;
  std::array<uint32_t, kRowBlock> rows;
  std::array<uint32_t, kRowBlock> matches;
  size_t count = 0;

  void add_if(bool is_candidate, size_t place, uint32_t row, uint32_t match) {
    places[count] = static_cast<uint32_t>(place);
    rows[count] = row;
    matches[count] = match;
    count += is_candidate ? 1 : 0;
  }

  template <class Visit>
  void for_each_mismatch(Keys probe, Keys keys, Visit visit) const {
    std::array<uint8_t, kRowBlock> differs;
    compare_rows(probe, rows.data(), keys, matches.data(), count, differs.data());
    for (size_t i = 0; i < count; ++i) {
      if (differs[i] != 0) [[unlikely]]
        visit(places[i]);
    }
  }
};

}  // namespace

Buffer hash_rows(Keys keys) {
  const size_t size = keys.front().size();
  Buffer buffer = Buffer::zeroed(size * sizeof(uint64_t));
  auto* hashes = buffer.as<uint64_t>();
  for (const Vector& key : keys) {
    const uint8_t* mask = key.mask();
    visit_type(key.type(), [&]<class T>(T) {
      const T* values = key.data<T>();
      for (size_t row = 0; row < size; ++row) {
        uint64_t word = 0;
        if constexpr (std::is_same_v<T, StringRef>) {
          values[std::min(row + 8, size - 1)].prefetch();
          word = hash_of(values[row]);
        } else {
          word = key_word(values[row]);
        }
        if (mask != nullptr && mask[row] != 0) word = kHashSalt;
        hashes[row] =
            fold_multiply((hashes[row] * kHashSalt) + word + kHashFactor, kHashSalt) * kHashFactor;
      }
    });
  }
  return buffer;
}

PartitionedRows::PartitionedRows(Keys keys, size_t first_row, size_t num_partitions)
    : starts_(num_partitions + 1) {
  const size_t size = keys.front().size();
  const Buffer buffer = hash_rows(keys);
  const std::span hashes(buffer.as<const uint64_t>(), size);
  rows_ = Buffer::of<uint32_t>(size);
  hashes_ = Buffer::of<uint32_t>(size);
  auto* const rows = rows_.as<uint32_t>();
  auto* const low_halves = hashes_.as<uint32_t>();
  for (size_t row = 0; row < size; ++row) {
    ++starts_[partition_of(hashes[row], num_partitions) + 1];
    // Writes to hundreds of places at once would each wait for memory.
    if (row % kRowsPerCacheLine != 0) continue;
    __builtin_prefetch(rows + row, 1, 2);
    __builtin_prefetch(low_halves + row, 1, 2);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<size_t> places = starts_;
  for (size_t row = 0; row < size; ++row) {
    const size_t place = places[partition_of(hashes[row], num_partitions)]++;
    rows[place] = static_cast<uint32_t>(first_row + row);
    low_halves[place] = static_cast<uint32_t>(hashes[row]);
  }
}

RowTable::RowTable(HashedRow* slots, size_t rows) : slots_(slots), capacity_(capacity_for(rows)) {
  std::memset(slots_, 0xFF, capacity_ * sizeof(HashedRow));
}

template <class Accepts>
inline HashedRow* RowTable::seek(uint32_t hash, Accepts accepts) const {
  HashedRow* slot = home_of(hash);
  while (slot->row != kNoId && !(slot->hash == hash && accepts(slot->row))) slot = after(slot);
  return slot;
}

void RowTable::insert(Keys keys, std::span<const uint32_t> rows, const uint32_t* hashes,
                      uint32_t* firsts) {
  const auto place = [&](size_t i, auto accepts) {
    HashedRow* slot = seek(hashes[i], accepts);
    *slot = {hashes[i], slot->row == kNoId ? rows[i] : slot->row};
    firsts[i] = slot->row;
  };
  for (size_t start = 0; start < rows.size(); start += kRowBlock) {
    const size_t end = std::min(rows.size(), start + kRowBlock);
    for (size_t i = start; i < end; ++i) __builtin_prefetch(home_of(hashes[i]));
    // Rows whose home has another hash wait, so that the loop over all has no branch to guess.
    // Equal keys then all wait, and so are still placed in order.
    std::array<uint32_t, kRowBlock> waiting;
    size_t num_waiting = 0;
    const RowTable table = *this;
    for (size_t i = start; i < end; ++i) {
      HashedRow* const home = table.home_of(hashes[i]);
      const auto held = std::bit_cast<uint64_t>(*home);
      const auto own = std::bit_cast<uint64_t>(HashedRow{hashes[i], rows[i]});
      // An empty slot is all ones.
      const auto kept = std::bit_cast<HashedRow>(held & (own | -uint64_t{held != UINT64_MAX}));
      *home = kept;
      firsts[i] = kept.row;
      waiting[num_waiting] = static_cast<uint32_t>(i);
      num_waiting += kept.hash != hashes[i] ? 1 : 0;
    }
    for (const uint32_t i : std::span(waiting).first(num_waiting))
      place(i, [](uint32_t) { return true; });
    Candidates candidates;
    for (size_t i = start; i < end; ++i)
      candidates.add_if(firsts[i] != rows[i], i, rows[i], firsts[i]);
    candidates.for_each_mismatch(keys, keys, [&](size_t i) {
      place(i, [&](uint32_t row) { return are_same_row(keys, rows[i], keys, row); });
    });
  }
}

void RowTable::find(std::span<const RowTable> tables, Keys keys, Keys probe, uint32_t* found) {
  const size_t size = probe.front().size();
  const Buffer buffer = hash_rows(probe);
  const auto* hashes = buffer.as<const uint64_t>();
  const auto table_of = [&](size_t i) -> const RowTable& {
    return tables[partition_of(hashes[i], tables.size())];
  };
  struct Probe {
    HashedRow* slot;
    size_t row;
  };
  for (size_t start = 0; start < size; start += kRowBlock) {
    const size_t end = std::min(size, start + kRowBlock);
    std::array<Probe, kRowBlock> probes;
    for (size_t i = start; i < end; ++i) {
      probes[i - start] = {table_of(i).home_of(static_cast<uint32_t>(hashes[i])), i};
      __builtin_prefetch(probes[i - start].slot);
    }
    // Each round tries one slot for the rows that are left, and so has no branch to guess.
    for (size_t left = end - start; left != 0;) {
      for (const auto [slot, i] : std::span(probes).first(std::exchange(left, 0))) {
        const HashedRow held = *slot;
        found[i] = held.row;
        probes[left] = {slot, i};
        const bool is_other = held.hash != static_cast<uint32_t>(hashes[i]);
        left += static_cast<size_t>((held.row != kNoId) & is_other);
      }
      for (auto& [slot, i] : std::span(probes).first(left)) slot = table_of(i).after(slot);
    }
    Candidates candidates;
    for (size_t i = start; i < end; ++i)
      candidates.add_if(found[i] != kNoId, i, static_cast<uint32_t>(i), found[i]);
    candidates.for_each_mismatch(probe, keys, [&](size_t i) {
      const auto is_same = [&](uint32_t row) {
        return are_same_row(probe, static_cast<uint32_t>(i), keys, row);
      };
      found[i] = table_of(i).seek(static_cast<uint32_t>(hashes[i]), is_same)->row;
    });
  }
}

}  // namespace kote
