// Each pass counts the values in buckets, and the next looks only into those that hold a wanted
// rank. A bucket knows its least and its greatest value, so one that repeats ends the search.
#include "exec/spill/quantiles_by_passes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "column/gather.h"
#include "column/missing.h"
#include "column/order_word.h"
#include "exec/aggregate/aggregate.h"
#include "exec/pipeline.h"
#include "exec/row_guess.h"
#include "plan/aggregate_functions.h"

namespace kote {
namespace {

/// Values are held only within this share of the budget, and so are the buckets.
constexpr size_t kQuantileBudgetShare = 4;
constexpr size_t kUsualPasses = 3;

/// From one order word to another, both included.
struct WordRange {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;

  bool operator==(const WordRange&) const = default;
  void widen(const WordRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

constexpr WordRange kAllWords{0, UINT64_MAX};

struct Bucket {
  size_t count = 0;
  WordRange words;
};

/// Counts the words that lie `within` a range, in buckets that divide the `expected` part of it.
class Histogram {
 public:
  Histogram(size_t argument, WordRange within, WordRange expected, int bits)
      : argument_(argument),
        within_(within),
        expected_(expected),
        shift_(
            std::max(static_cast<int>(std::bit_width(expected.most - expected.least)) - bits, 0)),
        buckets_(((expected.most - expected.least) >> shift_) + 1) {}

  size_t argument() const { return argument_; }
  const WordRange& within() const { return within_; }
  std::span<const Bucket> buckets() const { return buckets_; }

  void add(std::span<const uint64_t> words) {
    const auto [within, expected, shift] = std::tuple(within_, expected_, shift_);
    for (const uint64_t word : words) {
      if (word - within.least > within.most - within.least) continue;
      Bucket& bucket =
          buckets_[(std::clamp(word, expected.least, expected.most) - expected.least) >> shift];
      ++bucket.count;
      bucket.words.widen({word, word});
    }
  }

  void merge(const Histogram& other) {
    for (size_t i = 0; i < buckets_.size(); ++i) {
      buckets_[i].count += other.buckets_[i].count;
      buckets_[i].words.widen(other.buckets_[i].words);
    }
  }

 private:
  size_t argument_;
  WordRange within_;
  WordRange expected_;
  int shift_;
  std::vector<Bucket> buckets_;
};

/// One call's word, which is the `rank`th of those in `words`.
struct Search {
  const AggregateCall* call;
  size_t argument;
  WordRange words = kAllWords;
  /// Unknown until the first pass has counted the values.
  std::optional<size_t> rank = {};

  bool is_over() const { return words.least >= words.most; }
  bool is_served_by(const Histogram& histogram) const {
    return histogram.argument() == argument && histogram.within() == words;
  }

  void narrow(const Histogram& histogram) {
    size_t count = 0;
    for (const Bucket& bucket : histogram.buckets()) count += bucket.count;
    words = {};
    if (count == 0) return;
    const double position = call->parameter * static_cast<double>(count - 1);
    const bool is_low = call->function == "quantile_low";
    size_t left =
        rank.value_or(static_cast<size_t>(is_low ? std::floor(position) : std::ceil(position)));
    for (const Bucket& bucket : histogram.buckets()) {
      if (left < bucket.count) {
        words = bucket.words;
        if (left == 0) words.most = words.least;
        if (left + 1 == bucket.count) words.least = words.most;
        break;
      }
      left -= bucket.count;
    }
    rank = left;
  }

  Vector result() const {
    const Type& type = call->column->type;
    if (words.least > words.most) return flatten(Vector::missing(type, 1));
    return from_order_words(Buffer::copy_of(&words.least, sizeof(uint64_t)), 1, type);
  }
};

void count_words(Pipeline& pipeline, std::vector<Histogram>& histograms) {
  std::vector<std::vector<Histogram>> by_lane(pipeline.num_lanes(), histograms);
  pipeline.run(Schedule::kForward, [&](Lane& lane) {
    while (lane.next_morsel()) {
      while (lane.next_batch()) {
        for (Histogram& histogram : by_lane[lane.index()]) {
          Vector values = flatten(lane.output(histogram.argument()));
          if (missing_flags(values)) values = Selection::of_present(values).apply(values);
          histogram.add({order_words(values).as<uint64_t>(), values.size()});
        }
      }
    }
  });
  for (const std::vector<Histogram>& own : by_lane) {
    for (size_t i = 0; i < own.size(); ++i) histograms[i].merge(own[i]);
  }
}

/// `extremes` has a range for each of the pipeline's outputs.
void search_by_passes(Pipeline& pipeline, std::span<Search> searches,
                      std::span<const WordRange> extremes) {
  const size_t room = memory_limit() / kQuantileBudgetShare / sizeof(Bucket) / searches.size() /
                      (pipeline.num_lanes() + 1);
  const int bits = std::clamp(static_cast<int>(std::bit_width(room)) - 1, 8, 16);
  while (!std::ranges::all_of(searches, &Search::is_over)) {
    std::vector<Histogram> histograms;
    const auto histogram_for = [&](const Search& search) {
      return std::ranges::find_if(histograms,
                                  [&](const Histogram& one) { return search.is_served_by(one); });
    };
    for (const Search& search : searches) {
      if (search.is_over() || histogram_for(search) != histograms.end()) continue;
      histograms.emplace_back(search.argument, search.words,
                              search.rank ? search.words : extremes[search.argument], bits);
    }
    count_words(pipeline, histograms);
    for (Search& search : searches) {
      if (!search.is_over()) search.narrow(*histogram_for(search));
    }
  }
}

WordRange range_between(const Vector& least, const Vector& most) {
  const auto word_of = [](const Vector& one) { return *order_words(flatten(one)).as<uint64_t>(); };
  return {std::min(word_of(least), word_of(most)), std::max(word_of(least), word_of(most))};
}

bool has_room_for(size_t num_values) {
  return num_values <= memory_limit() / kQuantileBudgetShare / sizeof(uint64_t);
}

}  // namespace

std::optional<Columns> quantiles_by_passes(const Plan& input, const Aggregate& aggregate,
                                           Run& run) {
  if (!aggregate.keys.empty()) return std::nullopt;
  std::vector<ExprPtr> arguments;
  std::vector<Search> searches;
  Aggregate quantiles;
  Aggregate others;
  for (const AggregateCall& each : aggregate.calls) {
    const bool is_quantile = each.function.starts_with("quantile_");
    (is_quantile ? quantiles : others).calls.push_back(each);
    if (!is_quantile) continue;
    const size_t place = std::ranges::find(arguments, each.arguments.front()) - arguments.begin();
    if (place == arguments.size()) arguments.push_back(each.arguments.front());
    searches.push_back({&each, place});
  }
  if (searches.empty()) return std::nullopt;
  const RowGuess guess = guess_rows(input);
  if (has_room_for(guess.given * arguments.size())) return std::nullopt;

  // The pass for the other aggregates also shows how many values there are, and where they lie.
  run.progress().expect(kUsualPasses * guess.scanned);
  const size_t num_others = others.calls.size();
  for (const ExprPtr& argument : arguments) {
    for (const char* function : {"count", "min", "max"})
      others.calls.push_back(bind_aggregate({{}, function, {argument}}));
  }
  const std::vector<Vector> totals = aggregate_rows(input, others, run).vectors;
  size_t num_values = 0;
  std::vector<WordRange> extremes;
  for (size_t i = num_others; i < totals.size(); i += 3) {
    num_values += *flatten(totals[i]).data<int64_t>();
    extremes.push_back(range_between(totals[i + 1], totals[i + 2]));
  }

  std::vector<Vector> found;
  if (has_room_for(num_values)) {
    found = aggregate_rows(input, quantiles, run).vectors;
  } else {
    Pipeline pipeline(input, arguments, run);
    search_by_passes(pipeline, searches, extremes);
    for (const Search& search : searches) found.push_back(search.result());
  }
  Columns row{.num_rows = 1};
  for (size_t i = 0, next = 0; i < aggregate.calls.size(); ++i) {
    const bool is_found = next < searches.size() && searches[next].call == &aggregate.calls[i];
    row.vectors.push_back(is_found ? found[next++] : totals[i - next]);
  }
  return row;
}

}  // namespace kote
