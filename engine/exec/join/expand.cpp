#include "exec/join/expand.h"

#include <numeric>

#include "column/gather.h"
#include "exec/pipeline.h"

namespace kote {
namespace {

class ExpandReader final : public Reader {
 public:
  ExpandReader(const Probe& probe, Pipeline& left, size_t batch_rows)
      : probe_(probe), left_(left, 0), batch_rows_(batch_rows) {}

  std::optional<size_t> find_input(const ExprPtr& expr) override {
    // A lookup by a left column goes to the left too, where it may be read in place.
    const ExprPtr& column = expr->is_lookup() ? expr->arguments.front() : expr;
    if (!column->is_column()) return std::nullopt;
    if (column->column != probe_.match->column) return left_.add_output(expr);
    return expr->is_column() ? std::optional(kMatch) : std::nullopt;
  }

  void start_morsel(size_t morsel) override {
    left_.start_morsel(morsel);
    keys_ = {};
    row_ = num_taken_ = 0;
  }

  size_t next_batch() override {
    const Buffer left_rows = Buffer::of<uint32_t>(batch_rows_);
    const Buffer right_rows = Buffer::of<int64_t>(batch_rows_);
    size_t size = 0;
    while (size == 0) {
      if (row_ == keys_.size()) {
        if (!left_.next_batch()) return 0;
        keys_ = flatten(left_.output(0));
        row_ = 0;
      }
      size = fill(left_rows.as<uint32_t>(), right_rows.as<int64_t>());
    }
    left_rows_ = Vector::flat(Type{Kind::kUInt32}, size, left_rows);
    right_rows_ = Vector::flat(kInt64Type, size, right_rows);
    return size;
  }

  Vector read(size_t input, const Selection* chosen) override {
    const Vector& all = input == kMatch ? right_rows_ : left_rows_;
    Vector rows = chosen != nullptr ? chosen->apply(all) : all;
    if (input == kMatch) return rows;
    return gather(left_.output(input),
                  std::span<const uint32_t>(rows.data<uint32_t>(), rows.size()));
  }

 private:
  static constexpr size_t kMatch = SIZE_MAX;

  /// Goes on through the left batch until it ends or a batch of pairs is full.
  size_t fill(uint32_t* left_rows, int64_t* right_rows) {
    const Matches& matches = *probe_.matches;
    const uint32_t* all = matches.rows().data();
    size_t size = 0;
    for (; row_ < keys_.size() && size < batch_rows_; ++row_, num_taken_ = 0) {
      const RowRange range = matches.range_of(keys_.data<int64_t>()[row_]);
      if (range.size() == 0 && probe_.keeps_unmatched) {
        left_rows[size] = static_cast<uint32_t>(row_);
        right_rows[size++] = -1;
      }
      const size_t count = std::min(range.size() - num_taken_, batch_rows_ - size);
      std::fill_n(left_rows + size, count, static_cast<uint32_t>(row_));
      std::copy_n(all + range.begin + num_taken_, count, right_rows + size);
      size += count;
      num_taken_ += count;
      if (num_taken_ < range.size()) break;
    }
    return size;
  }

  const Probe& probe_;
  Lane left_;
  size_t batch_rows_;
  /// Of the left batch. `num_taken_` matches of row `row_` have been passed on.
  Vector keys_;
  size_t row_ = 0;
  size_t num_taken_ = 0;
  Vector left_rows_;
  Vector right_rows_;
};

class ExpandSource final : public Source {
 public:
  ExpandSource(Probe probe, Run& run)
      : probe_(std::move(probe)), left_(probe_.input, {probe_.key}, run) {}

  size_t num_morsels() const override { return left_.num_morsels(); }
  std::optional<size_t> rows_before(size_t morsel) const override {
    return first_rows_.empty() ? std::nullopt : std::optional(first_rows_[morsel]);
  }
  size_t max_rows() const override {
    const size_t most = std::max<size_t>(probe_.matches->most_of_one_key(), 1);
    return left_.max_rows() > SIZE_MAX / most ? SIZE_MAX : left_.max_rows() * most;
  }

  /// Needs the keys alone, and lets a result that cannot fit be refused before it is begun.
  void count_rows() override {
    constexpr size_t kFewMatches = 64;
    const bool would_filter_twice = !left_.rows_before(num_morsels());
    if (!first_rows_.empty()) return;
    if (would_filter_twice && probe_.matches->most_of_one_key() <= kFewMatches) return;
    std::vector<size_t> counts(num_morsels() + 1);
    const size_t least = probe_.keeps_unmatched ? 1 : 0;
    left_.run(Schedule::kForward, [&](Lane& lane) {
      while (lane.next_morsel()) {
        size_t count = 0;
        while (lane.next_batch()) {
          const Vector keys = flatten(lane.output(0));
          for (const int64_t key : std::span(keys.data<int64_t>(), keys.size()))
            count += std::max(probe_.matches->range_of(key).size(), least);
        }
        counts[lane.morsel() + 1] = count;
      }
    });
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    first_rows_ = std::move(counts);
  }

  std::unique_ptr<Reader> open(size_t batch_rows) const override {
    return std::make_unique<ExpandReader>(probe_, left_, batch_rows);
  }
  void verify() const override { left_.verify(); }

 private:
  Probe probe_;
  mutable Pipeline left_;
  std::vector<size_t> first_rows_;
};

}  // namespace

std::unique_ptr<Source> expand_source(const Probe& probe, Run& run) {
  return std::make_unique<ExpandSource>(probe, run);
}

}  // namespace kote
