#include "exec/sort/sort_words.h"

#include <bit>

#include "column/cpu.h"
#include "column/missing.h"
#include "column/order_word.h"

namespace kote {
namespace {

constexpr size_t kTextBytesPerWord = 7;
/// A text word ends in one more than the number of bytes it holds, or in this if more follow.
constexpr uint8_t kTextContinues = kTextBytesPerWord + 2;
constexpr size_t kPrefetchDistance = 16;

uint64_t text_word(const StringRef& text, size_t offset) {
  const size_t remaining = text.size() - offset;
  uint64_t bytes = 0;
  if (remaining > kTextBytesPerWord) {
    bytes = load<uint64_t>(text.data() + offset);
  } else {
    std::memcpy(&bytes, text.data() + offset, remaining);
  }
  return (__builtin_bswap64(bytes) & ~uint64_t{0xFF}) |
         std::min<size_t>(remaining + 1, kTextContinues);
}

uint64_t flip_of(const SortOrder& order) { return order.descending ? ~uint64_t{0} : 0; }

struct WordRange {
  uint64_t min = UINT64_MAX;
  uint64_t max = 0;
  bool has_missing = false;
};

WordRange range_of(const Vector& values, uint64_t flip) {
  const Buffer missing = missing_flags(values);
  WordRange range = visit_fixed(values.type(), [&]<class T>(T) {
    return vectorized(
        [](const T* in, const uint8_t* skip, size_t size, uint64_t mask) {
          WordRange found;
          for (size_t i = 0; i < size; ++i) {
            const uint64_t word = order_word(in[i]) ^ mask;
            const uint64_t ignore = skip != nullptr ? -uint64_t{skip[i]} : 0;
            found.min = std::min(found.min, word | ignore);
            found.max = std::max(found.max, word & ~ignore);
          }
          return found;
        },
        values.data<T>(), missing.as(), values.size(), flip);
  });
  range.has_missing = static_cast<bool>(missing);
  return range;
}

}  // namespace

SortWords::SortWords(std::span<const SortColumn> keys, Run& run) {
  for (const SortColumn& key : keys) add_key(key, run);
}

void SortWords::add_key(const SortColumn& key, Run& run) {
  const bool missing_first = key.order.missing_first;
  if (key.values.type().is_string()) {
    return add_field({.key = key, .missing_word = missing_first ? 0 : UINT64_MAX, .bits = 64});
  }
  WordRange range;
  std::mutex mutex;
  run.parallel_for_rows(key.values.size(), [&](RowRange rows) {
    const WordRange part = range_of(key.values.slice(rows.begin, rows.size()), flip_of(key.order));
    const std::scoped_lock lock(mutex);
    range = {std::min(range.min, part.min), std::max(range.max, part.max),
             range.has_missing || part.has_missing};
  });
  if (range.min > range.max) return;

  Field field{.key = key, .base = range.min};
  uint64_t largest = range.max - range.min;
  if (range.has_missing && largest == UINT64_MAX) {
    // No word is left over for missing values, so they are told apart by a key of their own.
    const Vector flags = Vector::flat(kBoolType, key.values.size(), missing_flags(key.values));
    add_key({flags, {.descending = missing_first}}, run);
  } else if (range.has_missing) {
    ++largest;
    field.base -= missing_first ? 1 : 0;
    field.missing_word = missing_first ? 0 : largest;
  }
  field.bits = static_cast<int>(std::bit_width(largest));
  if (field.bits != 0) add_field(std::move(field));
}

void SortWords::add_field(Field field) {
  if (levels_.empty() || levels_.back().bits + field.bits > 64) levels_.emplace_back();
  levels_.back().bits += field.bits;
  levels_.back().fields.push_back(std::move(field));
}

void SortWords::load(Position at, std::span<SortEntry> entries) const {
  bool is_first = true;
  for (const Field& field : levels_[at.level].fields) {
    const Vector& values = field.key.values;
    const uint8_t* mask = values.mask();
    const bool has_sentinel = values.type().has_sentinel();
    const uint64_t flip = flip_of(field.key.order);
    visit_type(values.type(), [&]<class T>(T) {
      const T* data = values.data<T>();
      for (size_t i = 0; i < entries.size(); ++i) {
        __builtin_prefetch(data + entries[std::min(i + kPrefetchDistance, entries.size() - 1)].row);
        const int64_t row = entries[i].row;
        const bool is_missing =
            mask != nullptr ? mask[row] != 0 : has_sentinel && is_sentinel(data[row]);
        uint64_t word = field.missing_word;
        if constexpr (std::is_same_v<T, StringRef>) {
          if (!is_missing) word = text_word(data[row], at.text_offset) ^ flip;
        } else {
          word = is_missing ? word : (order_word(data[row]) ^ flip) - field.base;
        }
        entries[i].word = is_first ? word : (entries[i].word << field.bits) | word;
      }
    });
    is_first = false;
  }
}

SortWords::Position SortWords::after(Position at, uint64_t word) const {
  const SortColumn& key = text_key(at);
  const bool continues = key.values.type().is_string() &&
                         static_cast<uint8_t>(word ^ flip_of(key.order)) == kTextContinues;
  return continues ? Position{at.level, at.text_offset + kTextBytesPerWord}
                   : Position{at.level + 1, 0};
}

}  // namespace kote
