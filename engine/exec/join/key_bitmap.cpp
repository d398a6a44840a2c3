#include "exec/join/key_bitmap.h"

#include <algorithm>
#include <atomic>

#include "column/cpu.h"
#include "column/missing.h"
#include "column/value_index.h"

namespace kote {

std::optional<KeyRange> KeyRange::of(const Vector& key, Run& run) {
  if (key.size() == 0 || key.type().is_string() || key.type().is_float() || missing_flags(key))
    return std::nullopt;
  const Vector range = Vector::allocate(key.type(), 2);
  visit_fixed(key.type(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      T* ends = range.data<T>();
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
    }
  });
  const Buffer words = key_words(range);
  return KeyRange{range, words.as<uint64_t>()[0],
                  words.as<uint64_t>()[1] - words.as<uint64_t>()[0]};
}

bool KeyBitmap::suits(const KeyRange& range, size_t num_keys) {
  constexpr size_t kFreeBits = size_t{1} << 20;
  constexpr size_t kMaxBitsPerKey = 256;
  // One that fits in cache may be far sparser, since looking up in it costs a tenth of hashing.
  constexpr size_t kCachedBits = size_t{1} << 23;
  const size_t sparse = std::min(kCachedBits, 32 * kMaxBitsPerKey * num_keys);
  const size_t most = std::max(sparse, kFreeBits + (kMaxBitsPerKey * num_keys));
  return range.distance < std::min<size_t>(most, UINT32_MAX - 1);
}

KeyBitmap::KeyBitmap(const Vector& key, const KeyRange& range, Run& run)
    : base_(range.base), span_(range.distance + 1), bits_(Buffer::zeroed(bits().size_bytes())) {
  run.parallel_for_rows(key.size(), [&, base = base_, bits = bits_.as<uint32_t>()](RowRange rows) {
    const Buffer words = key_words(key.slice(rows.begin, rows.size()));
    const auto set = [&](size_t index, uint32_t more) {
      const std::atomic_ref shared(bits[index]);
      if ((shared.load(std::memory_order_relaxed) & more) != more)
        shared.fetch_or(more, std::memory_order_relaxed);
    };
    // Keys often come in order, and then one atomic step sets many bits.
    size_t index = 0;
    uint32_t pending = 0;
    for (const uint64_t word : std::span(words.as<const uint64_t>(), rows.size())) {
      const uint64_t place = word - base;
      if (place / 32 != index) set(std::exchange(index, place / 32), std::exchange(pending, 0));
      pending |= uint32_t{1} << (place % 32);
    }
    set(index, pending);
  });
}

Buffer KeyBitmap::contains(const Vector& probe) const {
  const size_t size = probe.size();
  Buffer found = Buffer::allocate(size);
  vectorized(
      [](const uint64_t* words, size_t count, const uint32_t* bits, uint64_t base, uint64_t span,
         uint8_t* __restrict out) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; ++i) {
          const uint64_t place = place_of(words[i], base, span);
          out[i] = (bits[place / 32] >> (place % 32)) & 1;
        }
      },
      key_words(probe).as<uint64_t>(), size, bits_.as<uint32_t>(), base_, span_, found.as());
  if (const uint8_t* mask = probe.mask()) {
    for (size_t i = 0; i < size; ++i) found.as()[i] &= mask[i] ^ 1;
  }
  return found;
}

}  // namespace kote
