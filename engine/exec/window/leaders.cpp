// Whether a row may be among the first k of its partition: whether its value is no worse than the
// partition's k-th best. Ties with that value all pass, so later sort keys need no look.
#include <algorithm>

#include "column/missing.h"
#include "column/order_word.h"
#include "exec/window/functions.h"

namespace kote {
namespace {

/// Words that never decrease in sorted order. A missing value may tie with an extreme one.
Buffer leader_words(const Vector& values, SortOrder order) {
  Buffer buffer = order_words(values);
  auto* words = buffer.as<uint64_t>();
  const size_t size = values.size();
  if (order.descending) std::transform(words, words + size, words, std::bit_not());
  if (const Buffer missing = missing_flags(values)) {
    const uint64_t extreme = order.missing_first ? 0 : UINT64_MAX;
    std::transform(words, words + size, missing.as(), words,
                   [=](uint64_t word, uint8_t flag) { return flag != 0 ? extreme : word; });
  }
  return buffer;
}

/// `best` holds `count` words, worst first.
inline void offer(uint64_t* best, size_t count, uint64_t word) {
  if (word >= best[0]) return;
  for (size_t place = 1; place < count; ++place) {
    best[place - 1] = std::max(word, best[place]);
    word = std::min(word, best[place]);
  }
  best[count - 1] = word;
}

}  // namespace

Vector may_lead(const WindowCall& call, const Partitions& partitions, const Vector& values,
                Run& run) {
  const size_t size = values.size();
  const auto count = static_cast<size_t>(call.parameter);
  const size_t num_words = partitions.count() * count;
  if (num_words > size / 2) return Vector::constant(kBoolType, uint8_t{1}, size);
  const auto for_each_word = [&](RowRange rows, auto visit) {
    for (size_t begin = rows.begin; begin < rows.end; begin += run.settings().batch_rows) {
      const RowRange batch{begin, std::min(begin + run.settings().batch_rows, rows.end)};
      const Buffer buffer = leader_words(values.slice(begin, batch.size()), call.order);
      partitions.for_each_row(batch, run,
                              [=, words = buffer.as<uint64_t>()](size_t row, size_t part) {
                                visit(row, part, words[row - begin]);
                              });
    }
  };

  std::vector<Buffer> tables(std::min(
      {run.settings().threads, size / num_words, 1 + (size / run.settings().morsel_rows)}));
  run.parallel_for(tables.size(), [&](size_t task) {
    tables[task] = Buffer::of<uint64_t>(num_words);
    auto* best = tables[task].as<uint64_t>();
    std::fill_n(best, num_words, UINT64_MAX);
    for_each_word(
        {task * size / tables.size(), (task + 1) * size / tables.size()},
        [=](size_t, size_t part, uint64_t word) { offer(best + (part * count), count, word); });
  });
  const Buffer thresholds = Buffer::of<uint64_t>(partitions.count());
  run.parallel_for_rows(partitions.count(), [&](RowRange parts) {
    for (size_t part = parts.begin; part < parts.end; ++part) {
      uint64_t* best = tables.front().as<uint64_t>() + (part * count);
      for (const Buffer& other : std::span(tables).subspan(1)) {
        for (size_t i = 0; i < count; ++i)
          offer(best, count, other.as<uint64_t>()[(part * count) + i]);
      }
      thresholds.as<uint64_t>()[part] = *best;
    }
  });

  Vector flags = Vector::allocate(kBoolType, size);
  run.parallel_for_rows(size, [&](RowRange rows) {
    for_each_word(rows, [out = flags.data<uint8_t>(), worst = thresholds.as<uint64_t>()](
                            size_t row, size_t part, uint64_t word) {
      out[row] = word <= worst[part] ? 1 : 0;
    });
  });
  return flags;
}

}  // namespace kote
