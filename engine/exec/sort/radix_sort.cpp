// Most significant digit first. Each step looks at the range of its own words to pick the digit,
// so skewed keys such as floats waste no passes on bits that they share.
#include "exec/sort/radix_sort.h"

#include <algorithm>
#include <bit>

#include "column/stopping.h"

namespace kote {
namespace {

constexpr size_t kInsertionSortRows = 32;
constexpr int kMaxDigitBits = 11;
constexpr size_t kEntriesPerPage = 4096 / sizeof(SortEntry);
constexpr size_t kRowsPerStopCheck = size_t{1} << 19;
/// Past this offset strings are compared whole, so that long ones cannot recurse deeply.
constexpr size_t kMaxTextOffset = 256;

using Position = SortWords::Position;

/// Rows to sort, with as much scratch space, and the place for their row numbers once sorted.
struct Segment {
  SortEntry* entries;
  SortEntry* scratch;
  int64_t* out;
  size_t size;

  std::span<SortEntry> span() const { return {entries, size}; }
  Segment part(RowRange rows) const {
    return {entries + rows.begin, scratch + rows.begin, out + rows.begin, rows.size()};
  }
  Segment swapped() const { return {scratch, entries, out, size}; }
};

struct Digit {
  Digit(uint64_t min, uint64_t max, size_t num_rows) : base(min) {
    const int bits = std::min(kMaxDigitBits, static_cast<int>(std::bit_width(num_rows)) - 1);
    shift = std::max(0, static_cast<int>(std::bit_width(max - min)) - bits);
    count = ((max - min) >> shift) + 1;
  }
  size_t operator()(const SortEntry& entry) const { return (entry.word - base) >> shift; }

  uint64_t base;
  int shift;
  size_t count;
};

std::pair<uint64_t, uint64_t> widened(std::pair<uint64_t, uint64_t> range,
                                      std::span<const SortEntry> entries) {
  auto [min, max] = range;
  for (const SortEntry& entry : entries) {
    min = std::min(min, entry.word);
    max = std::max(max, entry.word);
  }
  return {min, max};
}

class Sorter {
 public:
  Sorter(const SortWords& words, size_t num_rows, Run& run)
      : words_(words),
        run_(run),
        shared_size_(
            std::max(run.settings().morsel_rows, num_rows / (4 * run.settings().threads))) {}

  /// Sorts rows that tie on everything before `at`.
  void sort_from(Segment rows, Position at) const {
    for (; rows.size > 1 && !words_.is_past_end(at); at = words_.after(at, rows.entries[0].word)) {
      if (at.text_offset > kMaxTextOffset) return sort_by_whole_text(rows, at);
      for_each_chunk(rows, [&](size_t, Segment chunk) { words_.load(at, chunk.span()); });
      if (split(rows, at)) return;
    }
    for_each_chunk(rows, [](size_t, Segment chunk) {
      for (size_t i = 0; i < chunk.size; ++i) chunk.out[i] = chunk.entries[i].row;
    });
  }

 private:
  /// A large segment is worked on by all threads together; small ones by one thread each.
  size_t num_chunks(const Segment& rows) const {
    return rows.size > shared_size_ ? run_.settings().threads : 1;
  }

  /// A long chunk is visited in several parts, in order.
  template <class Visit>
  void for_each_chunk(const Segment& rows, Visit visit) const {
    const size_t count = num_chunks(rows);
    if (count == 1 && rows.size <= kRowsPerStopCheck) return visit(0, rows);
    run_.parallel_for(count, [&](size_t chunk) {
      const size_t end = (chunk + 1) * rows.size / count;
      for (size_t begin = chunk * rows.size / count; begin < end; begin += kRowsPerStopCheck) {
        run_.check_stop();
        visit(chunk, rows.part({begin, std::min(begin + kRowsPerStopCheck, end)}));
      }
    });
  }

  /// Sorts rows whose words are loaded.
  void sort_loaded(Segment rows, Position at) const {
    if (rows.size == 1) {
      rows.out[0] = rows.entries[0].row;
    } else if (rows.size > 1 && !split(rows, at)) {
      sort_from(rows, words_.after(at, rows.entries[0].word));
    }
  }

  /// The same, except that it does nothing and returns false if all words are equal.
  bool split(Segment rows, Position at) const {
    if (rows.size <= kInsertionSortRows) return split_by_insertion(rows, at);
    const size_t chunks = num_chunks(rows);
    std::vector<std::pair<uint64_t, uint64_t>> ranges(chunks, {UINT64_MAX, 0});
    for_each_chunk(rows, [&](size_t index, Segment chunk) {
      ranges[index] = widened(ranges[index], chunk.span());
    });
    auto [min, max] = ranges.front();
    for (const auto& range : ranges) {
      min = std::min(min, range.first);
      max = std::max(max, range.second);
    }
    if (min == max) return false;

    const Digit digit(min, max, rows.size);
    const Buffer counters = Buffer::zeroed(chunks * digit.count * sizeof(size_t));
    const auto places_of = [&](size_t chunk) {
      return counters.as<size_t>() + (chunk * digit.count);
    };
    for_each_chunk(rows, [&, digit](size_t index, Segment chunk) {
      size_t* counts = places_of(index);
      for (const SortEntry& entry : chunk.span()) ++counts[digit(entry)];
    });
    size_t place = 0;
    for (size_t bucket = 0; bucket < digit.count; ++bucket) {
      for (size_t chunk = 0; chunk < chunks; ++chunk)
        place += std::exchange(places_of(chunk)[bucket], place);
    }
    for_each_chunk(rows, [&](size_t index, Segment chunk) {
      const Digit digit_of = digit;
      size_t* places = places_of(index);
      SortEntry* scratch = rows.scratch;
      for (const SortEntry& entry : chunk.span()) scratch[places[digit_of(entry)]++] = entry;
    });
    sort_buckets(rows.swapped(), {places_of(chunks - 1), digit.count}, at);
    return true;
  }

  void sort_buckets(Segment rows, std::span<const size_t> ends, Position at) const {
    const auto bucket = [&](size_t index) {
      return rows.part({index == 0 ? 0 : ends[index - 1], ends[index]});
    };
    if (num_chunks(rows) == 1) {
      if (rows.size > run_.settings().batch_rows) run_.check_stop();
      for (size_t index = 0; index < ends.size(); ++index) sort_loaded(bucket(index), at);
      return;
    }
    run_.parallel_for(ends.size(), [&](size_t index) {
      if (num_chunks(bucket(index)) == 1) sort_loaded(bucket(index), at);
    });
    for (size_t index = 0; index < ends.size(); ++index) {
      if (num_chunks(bucket(index)) != 1) sort_loaded(bucket(index), at);
    }
  }

  bool split_by_insertion(Segment rows, Position at) const {
    SortEntry* entries = rows.entries;
    for (size_t i = 1; i < rows.size; ++i) {
      const SortEntry moving = entries[i];
      size_t place = i;
      for (; place > 0 && entries[place - 1].word > moving.word; --place)
        entries[place] = entries[place - 1];
      entries[place] = moving;
    }
    if (entries[0].word == entries[rows.size - 1].word) return false;
    for_each_tie(
        rows, [](const SortEntry& a, const SortEntry& b) { return a.word == b.word; },
        [&](Segment tie) { sort_from(tie, words_.after(at, tie.entries[0].word)); });
    return true;
  }

  void sort_by_whole_text(Segment rows, Position at) const {
    const SortColumn& key = words_.text_key(at);
    const auto text = [&](const SortEntry& entry) {
      return key.values.data<StringRef>()[entry.row];
    };
    StopCounter counter;
    std::ranges::stable_sort(rows.span(),
                             counter.counting([&](const SortEntry& a, const SortEntry& b) {
                               return key.order.descending ? text(b) < text(a) : text(a) < text(b);
                             }));
    for_each_tie(
        rows, [&](const SortEntry& a, const SortEntry& b) { return text(a) == text(b); },
        [&](Segment tie) { sort_from(tie, {at.level + 1, 0}); });
  }

  /// Visits each run of equal rows, and writes out those that stand alone.
  template <class Equal, class Visit>
  static void for_each_tie(Segment rows, Equal are_equal, Visit visit) {
    for (size_t begin = 0, end = 1; begin < rows.size; begin = end++) {
      while (end < rows.size && are_equal(rows.entries[begin], rows.entries[end])) ++end;
      if (end - begin == 1) {
        rows.out[begin] = rows.entries[begin].row;
      } else {
        visit(rows.part({begin, end}));
      }
    }
  }

  const SortWords& words_;
  Run& run_;
  size_t shared_size_;
};

}  // namespace

Vector radix_sort(const SortWords& words, size_t num_rows, Run& run) {
  const Buffer entries = Buffer::of<SortEntry>(num_rows);
  const Buffer scratch = Buffer::of<SortEntry>(num_rows);
  Vector order = Vector::allocate(kInt64Type, num_rows);
  const Segment all{entries.as<SortEntry>(), scratch.as<SortEntry>(), order.data<int64_t>(),
                    num_rows};
  run.parallel_for_rows(num_rows, [&](RowRange rows) {
    for (size_t row = rows.begin; row < rows.end; ++row)
      all.entries[row] = {0, static_cast<int64_t>(row)};
    // The first scatter would otherwise wait for every page at once, and could not be stopped.
    for (size_t row = rows.begin; row < rows.end; row += kEntriesPerPage) all.scratch[row] = {};
  });
  Sorter(words, num_rows, run).sort_from(all, {});
  return order;
}

}  // namespace kote
