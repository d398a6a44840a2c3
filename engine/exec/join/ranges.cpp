#include "exec/join/ranges.h"

#include <algorithm>

#include "column/gather.h"
#include "column/missing.h"
#include "column/order_word.h"
#include "column/stopping.h"

namespace kote {
namespace {

/// A missing value matches nothing, so any word may stand for it.
Buffer words_or(const Vector& any_values, uint64_t for_missing) {
  const Vector values = flatten(any_values);
  Buffer words = order_words(values);
  const Buffer missing = missing_flags(values);
  if (!missing) return words;
  words = Buffer::copy_of(words.as(), values.size() * sizeof(uint64_t));
  for (size_t row = 0; row < values.size(); ++row) {
    if (missing.as()[row] != 0) words.as<uint64_t>()[row] = for_missing;
  }
  return words;
}

class SortedMatches {
 public:
  SortedMatches(std::shared_ptr<const Matches> by_key, const Vector& lows, const Vector& highs)
      : by_key_(std::move(by_key)),
        rows_(Buffer::copy_of(by_key_->rows().data(), by_key_->rows().size_bytes())),
        lows_(Buffer::of<uint64_t>(lows.size())),
        highest_(Buffer::of<uint64_t>(lows.size())) {
    const Buffer low_words = words_or(lows, UINT64_MAX);
    const Buffer high_words = words_or(highs, 0);
    auto* rows = rows_.as<uint32_t>();
    StopCounter counter;
    for (size_t key = 0; key < by_key_->num_keys(); ++key) {
      const auto [begin, end] = by_key_->range_of(static_cast<int64_t>(key));
      std::ranges::sort(rows + begin, rows + end, counter.counting(std::less()),
                        [&](uint32_t row) { return low_words.as<uint64_t>()[row]; });
      uint64_t highest = 0;
      for (size_t at = begin; at < end; ++at) {
        counter.count();
        lows_.as<uint64_t>()[at] = low_words.as<uint64_t>()[rows[at]];
        highest_.as<uint64_t>()[at] = highest =
            std::max(highest, high_words.as<uint64_t>()[rows[at]]);
      }
    }
  }

  const Buffer& rows() const { return rows_; }

  /// Either limit may be null.
  Vector find(const Vector& any_keys, const Vector* upper, const Vector* lower) const {
    const Vector keys = flatten(any_keys);
    const Buffer uppers = upper != nullptr ? words_or(*upper, 0) : Buffer();
    const Buffer lowers = lower != nullptr ? words_or(*lower, UINT64_MAX) : Buffer();
    const auto* lows = lows_.as<const uint64_t>();
    const auto* highest = highest_.as<const uint64_t>();
    Vector found = Vector::allocate(kInt64Type, keys.size());
    for (size_t row = 0; row < keys.size(); ++row) {
      auto [begin, end] = by_key_->range_of(keys.data<int64_t>()[row]);
      if (uppers)
        end = std::upper_bound(lows + begin, lows + end, uppers.as<uint64_t>()[row]) - lows;
      if (lowers)
        begin =
            std::lower_bound(highest + begin, highest + end, lowers.as<uint64_t>()[row]) - highest;
      found.data<int64_t>()[row] = Matches::key_of({begin, end});
    }
    return found;
  }

 private:
  std::shared_ptr<const Matches> by_key_;
  Buffer rows_;
  Buffer lows_;
  Buffer highest_;
};

}  // namespace

std::optional<JoinRange> JoinRange::of(const Join& join, const Plan& right) {
  const bool may_reorder = join.only_filters() || (join.any_order && join.kind != JoinKind::kFirst);
  if (!join.residual || join.as_of || !may_reorder) return std::nullopt;
  const ColumnSet right_columns = columns_of(right.columns());
  JoinRange range;
  bool is_shielded = !join.left_keys.empty();
  for (const ExprPtr& term : terms_of(join.residual)) {
    const std::optional<Inequality> found = Inequality::across(term, right_columns);
    is_shielded |= !found;
    if (!found || (is_shielded && term->can_fail)) continue;
    std::optional<Inequality>& bound =
        reads_any(found->lesser, right_columns) ? range.upper : range.lower;
    if (!bound) bound = found;
  }
  return range.upper || range.lower ? std::optional(range) : std::nullopt;
}

std::vector<ExprPtr> JoinRange::right_values() const {
  std::vector<ExprPtr> values;
  if (upper) values.push_back(upper->lesser);
  if (lower) values.push_back(lower->greater);
  return values;
}

Candidates narrowed(const Candidates& all, const JoinRange& range, std::span<const Vector> values) {
  const SortedMatches sorted(all.matches, values.front(), values.back());
  std::vector<ExprPtr> arguments{all.key};
  if (range.upper) arguments.push_back(range.upper->greater);
  if (range.lower) arguments.push_back(range.lower->lesser);
  const auto kernel = [sorted, has_upper = range.upper.has_value(),
                       has_lower = range.lower.has_value()](Arguments in, const Type&) {
    return sorted.find(in.front(), has_upper ? &in[1] : nullptr, has_lower ? &in.back() : nullptr);
  };
  return {std::make_shared<const Matches>(all.matches->by_range(sorted.rows())),
          call(std::make_shared<const Function>(
                   Function{.name = "find_range",
                            .result_type = [](ArgumentTypes) { return kInt64Type; },
                            .kernel = kernel,
                            .reads_masks = true}),
               std::move(arguments))};
}

}  // namespace kote
