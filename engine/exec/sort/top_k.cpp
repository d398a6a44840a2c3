// All lanes add to one list of leaders. Once it is full, its last row is a threshold that each
// lane turns into a filter, so nearly all rows are dropped after one key has been read, and the
// scan skips the row groups and pages whose statistics cannot beat it.
#include "exec/sort/top_k.h"

#include <algorithm>

#include "column/concat.h"
#include "column/gather.h"
#include "column/missing.h"
#include "exec/collect.h"
#include "exec/sort/sort.h"
#include "exec/sort/threshold.h"
#include "expr/evaluator.h"

namespace kote {
namespace {

struct Threshold {
  std::vector<Vector> keys;
  size_t morsel = 0;
};

/// The best rows so far. A row is a pipeline's outputs, then its position, which breaks ties.
class Leaders {
 public:
  Leaders(std::vector<SortKey> keys, const TopK& top, std::vector<Type> types, Run& run)
      : keys_(std::move(keys)), top_(top), types_(std::move(types)), run_(run) {
    types_.push_back(kInt64Type);
    columns_.resize(types_.size());
  }

  /// Grows with each new threshold.
  size_t version() const { return version_; }
  Threshold threshold() {
    const std::scoped_lock lock(mutex_);
    return threshold_;
  }

  /// Takes the batch's best rows. Only their other columns are read.
  void add(Lane& lane) {
    Vector positions = Vector::sequence(lane.position(), lane.size());
    if (lane.size() > top_.count) {
      const Vector order = rank([&](size_t key) { return lane.output(key); }, positions);
      const Buffer is_chosen = Buffer::zeroed(lane.size());
      for (size_t i = 0; i < top_.count; ++i) is_chosen.as()[order.data<int64_t>()[i]] = 1;
      const Selection chosen = Selection::from_bytes(is_chosen.as(), lane.size());
      positions = chosen.apply(positions);
      lane.keep(chosen);
    }
    std::vector<Vector> row;
    for (size_t i = 0; i + 1 < types_.size(); ++i) row.push_back(compact(lane.output(i)));
    row.push_back(positions);

    const std::scoped_lock lock(mutex_);
    for (size_t i = 0; i < row.size(); ++i) columns_[i].push_back(std::move(row[i]));
    num_rows_ += positions.size();
    // A short list is trimmed at once, for the tightest threshold; a long one in larger steps.
    const size_t slack = top_.count < kShortList || version_ == 0 ? 0 : top_.count / 2;
    if (num_rows_ >= top_.count + slack) trim();
  }

  Columns finish() {
    trim();
    std::vector<Vector> result;
    for (size_t i = keys_.size(); i + 1 < types_.size(); ++i) result.push_back(columns_[i].front());
    if (!top_.from_end) return {num_rows_, std::move(result)};
    const Vector order = Vector::sequence(0, num_rows_);
    const std::span rows(order.data<int64_t>(), num_rows_);
    std::ranges::reverse(rows);
    return gather_columns(std::move(result), rows, run_);
  }

 private:
  static constexpr size_t kShortList = 128;

  template <class KeyValues>
  Vector rank(KeyValues values_of, const Vector& positions) const {
    std::vector<SortColumn> columns;
    for (const SortKey& key : keys_) columns.push_back({values_of(columns.size()), key.order});
    columns.push_back({positions, {.descending = top_.from_end}});
    return sort_order(std::move(columns), positions.size(), run_);
  }

  void trim() {
    std::vector<Vector> all;
    for (size_t i = 0; i < types_.size(); ++i)
      all.push_back(flatten(concat(types_[i], columns_[i])));
    const Vector order = rank([&](size_t key) { return all[key]; }, all.back());
    const size_t count = std::min(num_rows_, top_.count);
    for (Vector& column : all) {
      column = gather(column, std::span<const int64_t>(order.data<int64_t>(), count));
      if (column.type().is_string()) column = compact(column);
    }
    for (size_t i = 0; i < types_.size(); ++i) columns_[i] = {all[i]};
    num_rows_ = count;
    if (count == 0 || count < top_.count) return;
    threshold_ = {{}, Lane::morsel_of(all.back().data<int64_t>()[count - 1])};
    for (size_t key = 0; key < keys_.size(); ++key)
      threshold_.keys.push_back(all[key].repeat(count - 1));
    ++version_;
  }

  const std::vector<SortKey> keys_;
  const TopK& top_;
  std::vector<Type> types_;
  Run& run_;

  std::mutex mutex_;
  std::vector<std::vector<Vector>> columns_;
  size_t num_rows_ = 0;
  Threshold threshold_;
  std::atomic<size_t> version_ = 0;
};

/// Whether it is worked out from text or from a vector, which costs more than most filters do.
bool computes_from_bytes(const SortKey& key) {
  return any_part(key.value,
                  [&](const ExprPtr& part) { return part != key.value && part->type.is_string(); });
}

/// Drops the batch's rows whose first key is behind the threshold's.
void drop_beaten(Lane& lane, const SortKey& key, const Vector& threshold) {
  const ExprPtr term = threshold_terms({&key, 1}, {&threshold, 1}, true).front();
  const Evaluator passes(term, [&](const ExprPtr& expr) { return expr == key.value; });
  const Buffer flags = true_flags(flatten(passes({&lane.output(0), 1}, lane.size())));
  lane.keep(Selection::from_bytes(flags.as(), lane.size()));
}

}  // namespace

Columns top_rows(Pipeline& pipeline, const TopK& top, Run& run) {
  // The last rows are the first in the opposite order.
  std::vector<SortKey> keys;
  for (const SortKey& key : top.keys) {
    keys.push_back(
        {pipeline.outputs()[keys.size()],
         {key.order.descending != top.from_end, key.order.missing_first != top.from_end}});
  }
  Leaders leaders(keys, top, types_of(pipeline.outputs()), run);
  if (top.count == 0) return leaders.finish();

  // The threshold is tested before the pipeline's own filters, unless a key should wait for those.
  const bool uses_threshold = run.settings().is_on(kFilterByThreshold);
  const bool filters_early =
      uses_threshold && !computes_from_bytes(keys.front()) &&
      std::ranges::none_of(keys, [](const SortKey& key) { return key.value->can_fail; });
  pipeline.run(Schedule::kEndsFirst, [&](Lane& lane) {
    size_t version = 0;
    const auto update_filter = [&] {
      if (version == leaders.version()) return true;
      version = leaders.version();
      const Threshold threshold = leaders.threshold();
      const bool wins_ties =
          top.from_end ? lane.morsel() >= threshold.morsel : lane.morsel() < threshold.morsel;
      lane.set_filter(threshold_terms(keys, threshold.keys, wins_ties));
      return true;
    };
    if (filters_early) lane.before_each_batch(update_filter);
    while (lane.next_morsel()) {
      version = 0;
      while (lane.next_batch()) {
        if (uses_threshold && !filters_early && leaders.version() != 0)
          drop_beaten(lane, keys.front(), leaders.threshold().keys.front());
        if (lane.size() != 0) leaders.add(lane);
      }
    }
  });
  return leaders.finish();
}

}  // namespace kote
