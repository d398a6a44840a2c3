#include "exec/aggregate/accumulators/rank_selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "column/cpu.h"
#include "column/stopping.h"

namespace kote {
namespace {

using WordPieces = std::span<const std::span<const uint64_t>>;

constexpr size_t kWordsPerStopCheck = size_t{1} << 16;

struct WordSpread {
  uint64_t least;
  uint64_t most;
  /// The bits in which some word differs from the first.
  uint64_t varying;
};

WordSpread widened_by(WordSpread spread, std::span<const uint64_t> words, uint64_t first) {
  return vectorized(
      [](WordSpread all, const uint64_t* in, size_t size, uint64_t model) {
        for (size_t i = 0; i < size; ++i) {
          all = {std::min(all.least, in[i]), std::max(all.most, in[i]),
                 all.varying | (in[i] ^ model)};
        }
        return all;
      },
      spread, words.data(), words.size(), first);
}

/// Words counted in buckets of equal width, by each task for its share of the pieces.
class WordHistogram {
 public:
  WordHistogram(WordPieces pieces, Run& run) : pieces_(pieces), run_(run) {
    size_t total = 0;
    for (const auto& piece : pieces) total += piece.size();
    num_tasks_ = std::min<size_t>(run.settings().threads, 1 + (total / run.settings().morsel_rows));
    const WordSpread spread = find_spread();
    const int bits = std::clamp(static_cast<int>(std::bit_width(total)) - 4, 1, 16);
    least_ = spread.least;
    shift_ = std::max(static_cast<int>(std::bit_width(spread.most - least_)) - bits, 0);
    is_exact_ = shift_ <= std::countr_zero(spread.varying);
    num_buckets_ = ((spread.most - least_) >> shift_) + 1;
    counts_ = Buffer::zeroed(num_tasks_ * num_buckets_ * sizeof(size_t));
    for_each_piece([this](size_t task, std::span<const uint64_t> words) {
      size_t* counts = counts_.as<size_t>() + (task * num_buckets_);
      const auto [least, shift] = std::pair(least_, shift_);
      for (const uint64_t word : words) ++counts[(word - least) >> shift];
    });
  }

  std::vector<uint64_t> words_at(std::span<const size_t> ranks) const {
    std::vector<size_t> ends(num_buckets_);
    for (size_t task = 0; task < num_tasks_; ++task) {
      for (size_t bucket = 0; bucket < num_buckets_; ++bucket) ends[bucket] += count(task, bucket);
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<size_t> buckets;
    std::vector<uint64_t> found;
    for (const size_t rank : ranks) {
      buckets.push_back(std::ranges::upper_bound(ends, rank) - ends.begin());
      found.push_back(least_ + (buckets.back() << shift_));
    }
    if (is_exact_) return found;

    std::vector<uint8_t> is_wanted(num_buckets_);
    for (const size_t bucket : buckets) is_wanted[bucket] = 1;
    const auto [buffer, size] = gather(is_wanted);
    const std::span words(buffer.as<uint64_t>(), size);
    size_t num_placed = 0;
    size_t num_left_out = 0;
    for (size_t i = 0, bucket = 0; i < ranks.size(); ++i) {
      for (; bucket < buckets[i]; ++bucket) {
        if (is_wanted[bucket] == 0)
          num_left_out += ends[bucket] - (bucket == 0 ? 0 : ends[bucket - 1]);
      }
      found[i] = place_next(words, ranks[i] - num_left_out, num_placed);
    }
    return found;
  }

 private:
  size_t count(size_t task, size_t bucket) const {
    return counts_.as<size_t>()[(task * num_buckets_) + bucket];
  }

  template <class Visit>
  void for_each_piece(Visit visit) const {
    run_.parallel_for(num_tasks_, [&](size_t task) {
      for (size_t i = task; i < pieces_.size(); i += num_tasks_) {
        run_.check_stop();
        visit(task, pieces_[i]);
      }
    });
  }

  WordSpread find_spread() const {
    const uint64_t first = pieces_.front().front();
    std::vector<WordSpread> spreads(num_tasks_, {first, first, 0});
    for_each_piece([&](size_t task, std::span<const uint64_t> words) {
      spreads[task] = widened_by(spreads[task], words, first);
    });
    WordSpread all = spreads.front();
    for (const WordSpread& one : spreads) {
      all = {std::min(all.least, one.least), std::max(all.most, one.most),
             all.varying | one.varying};
    }
    return all;
  }

  /// The words of the wanted buckets, in any order, and how many they are.
  std::pair<Buffer, size_t> gather(std::span<const uint8_t> is_wanted) const {
    std::vector<size_t> next(num_tasks_);
    size_t size = 0;
    for (size_t task = 0; task < num_tasks_; ++task) {
      next[task] = size;
      for (size_t bucket = 0; bucket < num_buckets_; ++bucket)
        size += is_wanted[bucket] * count(task, bucket);
    }
    Buffer buffer = Buffer::of<uint64_t>(size);
    for_each_piece([&](size_t task, std::span<const uint64_t> words) {
      uint64_t* out = buffer.as<uint64_t>() + next[task];
      const auto [least, shift] = std::pair(least_, shift_);
      for (const uint64_t word : words) {
        if (is_wanted[(word - least) >> shift] != 0) *out++ = word;
      }
      next[task] = out - buffer.as<uint64_t>();
    });
    return {std::move(buffer), size};
  }

  WordPieces pieces_;
  Run& run_;
  size_t num_tasks_;
  uint64_t least_;
  int shift_;
  /// Whether the words of a bucket are all the same.
  bool is_exact_;
  size_t num_buckets_;
  Buffer counts_;
};

/// Puts the word of sorted position `rank` there. Unlike std::nth_element, it partitions without
/// a branch on the data.
void select_rank(std::span<uint64_t> words, size_t rank) {
  for (int patience = 64; words.size() > 16 && patience > 0; --patience) {
    if (words.size() > kWordsPerStopCheck) check_current_run();
    std::array samples{words[words.size() / 4], words[words.size() / 2],
                       words[words.size() / 4 * 3]};
    std::ranges::sort(samples);
    const auto move_to_front = [&](std::span<uint64_t> range, auto belongs) {
      size_t count = 0;
      for (uint64_t& word : range) {
        const bool moves = belongs(word, samples[1]);
        std::swap(word, range[count]);
        count += moves ? 1 : 0;
      }
      return count;
    };
    size_t split = move_to_front(words, std::less());
    if (rank < split) {
      words = words.first(split);
      continue;
    }
    if (split == 0 || samples[1] == samples[2]) {
      split += move_to_front(words.subspan(split), std::equal_to());
      if (rank < split) return;
    }
    words = words.subspan(split);
    rank -= split;
  }
  std::ranges::nth_element(words, words.begin() + static_cast<ptrdiff_t>(rank));
}

}  // namespace

uint64_t place_next(std::span<uint64_t> words, size_t rank, size_t& num_placed) {
  const std::span rest = words.subspan(num_placed);
  if (rank == num_placed) std::iter_swap(rest.begin(), std::ranges::min_element(rest));
  if (rank > num_placed) select_rank(rest, rank - num_placed);
  num_placed = rank + 1;
  return words[rank];
}

std::vector<uint64_t> words_at_ranks(WordPieces pieces, std::span<const size_t> ranks, Run& run) {
  return WordHistogram(pieces, run).words_at(ranks);
}

}  // namespace kote
