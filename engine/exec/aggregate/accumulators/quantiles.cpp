// Keeps every value, as a word of the same order, and selects within each group at the end.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "column/growing_array.h"
#include "column/missing.h"
#include "column/order_word.h"
#include "column/stopping.h"
#include "exec/aggregate/accumulator.h"
#include "exec/aggregate/accumulators/rank_selection.h"

namespace kote {
namespace {

/// Words laid out by group.
struct GroupedWords {
  Buffer words;
  Buffer starts;

  std::span<uint64_t> of(size_t group) const {
    const auto* offsets = starts.as<size_t>();
    return {words.as<uint64_t>() + offsets[group], offsets[group + 1] - offsets[group]};
  }
};

class Quantiles final : public Accumulator {
 public:
  explicit Quantiles(Calls calls) : calls_(calls) {}

  void grow_to(size_t num_groups) override { counts_.grow_to(num_groups, 0); }

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    for (const uint32_t group : groups) ++counts_[group];
    batches_.push_back(
        {keep(groups.data(), groups.size_bytes()), keep_words(arguments[0]), groups.size()});
  }

  void add_to_first(size_t num_rows, Arguments arguments) override {
    ungrouped_.push_back({{}, keep_words(arguments[0]), num_rows});
  }

  void seal() override {
    const size_t num_groups = counts_.size();
    const size_t total = std::reduce(counts_.data(), counts_.data() + num_groups);
    GroupedWords all{Buffer::of<uint64_t>(total),
                     Buffer::zeroed((num_groups + 1) * sizeof(size_t))};
    // Each group's end is the place of its next word, until it has them all.
    size_t* ends = all.starts.as<size_t>() + 1;
    std::exclusive_scan(counts_.data(), counts_.data() + num_groups, ends, size_t{0});
    auto* words = all.words.as<uint64_t>();
    StopCounter counter;
    for (const auto& [group, span] : std::exchange(runs_, {})) {
      counter.count(span.size() + 1);
      ends[group] = std::ranges::copy(span, words + ends[group]).out - words;
    }
    for (const Batch& batch : std::exchange(batches_, {})) {
      check_current_run();
      for (size_t i = 0; i < batch.size; ++i)
        words[ends[batch.groups.as<uint32_t>()[i]]++] = batch.words.as<uint64_t>()[i];
    }
    sealed_ = all;
    block_ = {};
    block_room_ = 0;
    for (uint32_t group = 0; group < num_groups; ++group) runs_.emplace_back(group, all.of(group));
    owners_ = {all.words.owner()};
  }

  void merge(const Accumulator& other, std::span<const uint32_t> from,
             const uint32_t* to) override {
    const auto& quantiles = static_cast<const Quantiles&>(other);
    ungrouped_.insert(ungrouped_.end(), quantiles.ungrouped_.begin(), quantiles.ungrouped_.end());
    const GroupedWords& theirs = quantiles.sealed_;
    owners_.push_back(theirs.words.owner());
    for (size_t i = 0; i < from.size(); ++i) {
      counts_[to[i]] += runs_.emplace_back(to[i], theirs.of(from[i])).second.size();
    }
  }

  std::vector<Vector> finish(Run& run) override {
    seal();
    const size_t num_groups = counts_.size();
    std::vector<Buffer> results;
    while (results.size() < calls_.size())
      results.push_back(Buffer::zeroed(num_groups * sizeof(uint64_t)));
    const Buffer is_empty = Buffer::allocate(num_groups);
    const size_t num_tasks = std::min(
        num_groups, 1 + (sealed_.starts.as<size_t>()[num_groups] / run.settings().morsel_rows));
    run.parallel_for(num_tasks, [&](size_t task) {
      Ranks ranks;
      for (size_t group = task * num_groups / num_tasks;
           group < (task + 1) * num_groups / num_tasks; ++group) {
        is_empty.as()[group] = counts_[group] == 0 ? 1 : 0;
        if (counts_[group] != 0) select_all(group, results, ranks);
      }
    });
    if (!ungrouped_.empty()) {
      is_empty.as()[0] = 0;
      select_ungrouped(results, run);
    }
    std::vector<Vector> columns;
    columns.reserve(results.size());
    for (const Buffer& words : results) {
      columns.push_back(mark_missing(
          from_order_words(words, num_groups, calls_.front()->column->type), is_empty));
    }
    return columns;
  }

 private:
  struct Batch {
    Buffer groups;
    Buffer words;
    size_t size;
  };

  /// Copies into blocks that grow large enough to count against the budget, and to be paged.
  Buffer keep(const void* data, size_t bytes) {
    constexpr size_t kLargestBlock = (size_t{16} << 20) - Buffer::kPadding;
    const size_t taken = (bytes + 7) / 8 * 8;
    if (taken > block_room_) {
      block_size_ = block_room_ = std::max(taken, std::min(2 * block_size_, kLargestBlock));
      block_ = Buffer::allocate(block_size_);
    }
    std::memcpy(block_.as(), data, bytes);
    block_room_ -= taken;
    return std::exchange(block_, block_.advanced(taken));
  }
  Buffer keep_words(const Vector& values) {
    return keep(order_words(values).as(), values.size() * sizeof(uint64_t));
  }

  /// Pairs of a rank and the call that asks for it, in rising order.
  using Ranks = std::vector<std::pair<size_t, size_t>>;

  void find_ranks(size_t count, Ranks& ranks) const {
    ranks.clear();
    for (const AggregateCall* call : calls_) {
      const double position = call->parameter * static_cast<double>(count - 1);
      ranks.emplace_back(
          call->function == "quantile_low" ? std::floor(position) : std::ceil(position),
          ranks.size());
    }
    std::ranges::sort(ranks);
  }

  /// `ranks` is scratch space.
  void select_all(size_t group, std::span<const Buffer> results, Ranks& ranks) const {
    const std::span<uint64_t> words = sealed_.of(group);
    find_ranks(words.size(), ranks);
    size_t num_placed = 0;
    for (const auto& [rank, call] : ranks)
      results[call].as<uint64_t>()[group] = place_next(words, rank, num_placed);
  }

  void select_ungrouped(std::span<const Buffer> results, Run& run) const {
    std::vector<std::span<const uint64_t>> pieces;
    size_t count = 0;
    for (const Batch& batch : ungrouped_)
      count += pieces.emplace_back(batch.words.as<uint64_t>(), batch.size).size();
    Ranks ranks;
    find_ranks(count, ranks);
    std::vector<size_t> wanted;
    for (const auto& [rank, call] : ranks) wanted.push_back(rank);
    const std::vector<uint64_t> words = words_at_ranks(pieces, wanted, run);
    for (size_t i = 0; i < ranks.size(); ++i) *results[ranks[i].second].as<uint64_t>() = words[i];
  }

  Calls calls_;
  GrowingArray<size_t> counts_;
  /// The words are in batches as they came, and in runs of one group that `owners_` keep alive.
  std::vector<Batch> batches_;
  std::vector<std::pair<uint32_t, std::span<const uint64_t>>> runs_;
  std::vector<Owner> owners_;
  GroupedWords sealed_;
  /// Without keys the words are all here instead, and are never moved.
  std::vector<Batch> ungrouped_;
  /// What is left of the latest block.
  Buffer block_;
  size_t block_room_ = 0;
  size_t block_size_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> make_quantiles(Calls calls) {
  return std::make_unique<Quantiles>(calls);
}

}  // namespace kote
