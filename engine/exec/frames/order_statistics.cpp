// Questions about the order of the values in any range of rows, each answered in a time that grows
// with the logarithm of the row count, and not with the range's length.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "column/missing.h"
#include "column/order_word.h"
#include "column/stopping.h"
#include "exec/frames/frames.h"
#include "exec/sort/radix_sort.h"

namespace kote {
namespace {

/// A wavelet matrix. Each level holds one bit of every number, from the highest, and hands its rows
/// to the next with the zeros first. A range of rows thus stays a range from level to level.
class WaveletMatrix {
 public:
  /// Overwrites `numbers`, which are uint32 and at most `size`.
  WaveletMatrix(Buffer numbers, size_t size, Run& run) : levels_(std::bit_width(size + 1)) {
    Buffer next = Buffer::of<uint32_t>(size);
    int bit = static_cast<int>(levels_.size());
    for (Level& level : levels_) {
      run.check_stop();
      level.fill({numbers.as<uint32_t>(), size}, --bit, next.as<uint32_t>());
      std::swap(numbers, next);
    }
  }

  /// `limit` is at most one more than the row count.
  size_t count_below(RowRange rows, size_t limit) const {
    size_t count = 0;
    size_t bit = levels_.size();
    for (const Level& level : levels_) {
      const size_t is_set = (limit >> --bit) & 1;
      const auto halves = level.split(rows);
      count += is_set * halves[0].size();
      rows = halves[is_set];
    }
    return count;
  }

  /// The number that `rank` others come before. Overwrites `ranges`.
  size_t at_rank(std::span<RowRange> ranges, size_t rank) const {
    size_t number = 0;
    for (const Level& level : levels_) {
      size_t num_zeros = 0;
      for (const RowRange& rows : ranges) num_zeros += level.split(rows)[0].size();
      const size_t is_set = rank >= num_zeros ? 1 : 0;
      for (RowRange& rows : ranges) rows = level.split(rows)[is_set];
      rank -= is_set * num_zeros;
      number = (2 * number) + is_set;
    }
    return number;
  }

 private:
  class Level {
   public:
    void fill(std::span<const uint32_t> numbers, int bit, uint32_t* next) {
      const size_t num_blocks = (numbers.size() / 64) + 1;
      blocks_ = Buffer::zeroed(num_blocks * sizeof(Block));
      auto* blocks = blocks_.as<Block>();
      for (size_t row = 0; row < numbers.size(); ++row)
        blocks[row / 64].bits |= ((uint64_t{numbers[row]} >> bit) & 1) << (row % 64);
      for (size_t i = 1; i < num_blocks; ++i)
        blocks[i].ones_before = blocks[i - 1].ones_before + std::popcount(blocks[i - 1].bits);
      num_zeros_ = numbers.size() - ones_before(numbers.size());
      std::array<size_t, 2> places{0, num_zeros_};
      for (const uint32_t number : numbers) next[places[(uint64_t{number} >> bit) & 1]++] = number;
    }

    /// Where the next level has those of `rows` whose bit is 0, and those whose bit is 1.
    std::array<RowRange, 2> split(RowRange rows) const {
      const size_t first = ones_before(rows.begin);
      const size_t last = ones_before(rows.end);
      return {{{rows.begin - first, rows.end - last}, {num_zeros_ + first, num_zeros_ + last}}};
    }

   private:
    struct Block {
      uint64_t bits;
      size_t ones_before;
    };

    size_t ones_before(size_t row) const {
      const Block& block = blocks_.as<Block>()[row / 64];
      return block.ones_before + std::popcount(block.bits & ((uint64_t{1} << (row % 64)) - 1));
    }

    Buffer blocks_;
    size_t num_zeros_ = 0;
  };

  std::vector<Level> levels_;
};

}  // namespace

Vector frame_quantiles(const WindowCall& call, const Vector& values, const Frames& frames,
                       Run& run) {
  const size_t size = values.size();
  const SortColumn key{values, {}};
  const Vector order = radix_sort(SortWords({&key, 1}, run), size, run);
  const int64_t* sorted_rows = order.data<int64_t>();
  const size_t num_present =
      std::partition_point(sorted_rows, sorted_rows + size,
                           [&](int64_t row) { return !values.is_missing(row); }) -
      sorted_rows;
  Buffer ranks = Buffer::of<uint32_t>(size);
  for_each_stoppably(0, size, [&](size_t rank) {
    ranks.as<uint32_t>()[sorted_rows[rank]] = static_cast<uint32_t>(rank);
  });
  const WaveletMatrix matrix(std::move(ranks), size, run);

  const bool rounds_up = call.function.ends_with("high");
  const Buffer words = order_words(values);
  const Buffer results = Buffer::zeroed(size * sizeof(uint64_t));
  const Buffer is_empty = Buffer::allocate(size);
  run.parallel_for_rows(size, [&](RowRange rows) {
    std::vector<RowRange> ranges;
    for (size_t row = rows.begin; row < rows.end; ++row) {
      if (row % run.settings().batch_rows == 0) run.check_stop();
      ranges.clear();
      frames.append(row, ranges);
      size_t count = 0;
      for (const RowRange& range : ranges)
        count += num_present == size ? range.size() : matrix.count_below(range, num_present);
      is_empty.as()[row] = count == 0 ? 1 : 0;
      if (count == 0) continue;
      const double position = call.parameter * static_cast<double>(count - 1);
      const auto rank = static_cast<size_t>(rounds_up ? std::ceil(position) : position);
      results.as<uint64_t>()[row] = words.as<uint64_t>()[sorted_rows[matrix.at_rank(ranges, rank)]];
    }
  });
  return mark_missing(from_order_words(results, size, call.column->type), is_empty);
}

Vector count_below(const Vector& positions, const Vector& limits, const Frames& frames, Run& run) {
  const size_t size = positions.size();
  Buffer numbers = Buffer::of<uint32_t>(size);
  for (size_t row = 0; row < size; ++row)
    numbers.as<uint32_t>()[row] = static_cast<uint32_t>(position_at(positions, row));
  const WaveletMatrix matrix(std::move(numbers), size, run);
  Vector counts = Vector::allocate(kInt64Type, size);
  run.parallel_for_rows(size, [&](RowRange rows) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      counts.data<int64_t>()[row] =
          static_cast<int64_t>(matrix.count_below(frames.range(row, 0), position_at(limits, row)));
    }
  });
  return counts;
}

}  // namespace kote
