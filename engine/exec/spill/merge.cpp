// The merged order is cut into parts, each a known range of every run. A part is merged by sorting
// those ranges in memory, so parts are independent, and only the columns that are asked for are
// read.
#include "exec/spill/merge.h"

#include <algorithm>
#include <cmath>

#include "column/concat.h"
#include "column/gather.h"
#include "exec/sort/sort.h"
#include "exec/spill/spool.h"
#include "exec/weight.h"
#include "plan/build.h"

namespace kote {
namespace {

/// A row of each run.
using Cut = std::vector<size_t>;

/// Sorted runs, and the ways to read across them.
struct SortedRuns {
  std::vector<SegmentTablePtr> tables;
  std::vector<MergeKey> keys;

  bool has_text_key() const {
    return std::ranges::any_of(keys, [&](const MergeKey& key) {
      return tables.front()->fields()[key.field].type.is_string();
    });
  }

  /// The rows of every run from one cut to another, end to end.
  Vector between(const Cut& first, const Cut& last, size_t field) const {
    std::vector<Vector> pieces;
    for (size_t run = 0; run < tables.size(); ++run)
      tables[run]->read_pieces(field, {first[run], last[run]}, pieces);
    return concat(tables.front()->fields()[field].type, std::move(pieces));
  }

  /// The int64 row numbers that sort `columns`, which are the keys.
  Vector order_of(std::vector<Vector> columns, Run& run) const {
    const size_t size = columns.front().size();
    std::vector<SortColumn> ordered;
    for (size_t i = 0; i < keys.size(); ++i)
      ordered.push_back({std::move(columns[i]), keys[i].order});
    return sort_order(std::move(ordered), size, run);
  }

  std::vector<Vector> keys_between(const Cut& first, const Cut& last) const {
    std::vector<Vector> columns;
    columns.reserve(keys.size());
    for (const MergeKey& key : keys) columns.push_back(between(first, last, key.field));
    return columns;
  }
};

/// Every `step`-th row of a run is a fence. Sorting the fences shows, to within a step of each run,
/// where any one of them falls.
class Cutter {
 public:
  Cutter(const SortedRuns& runs, size_t step, Run& run) : runs_(runs), step_(step), run_(run) {}

  /// From before all rows to after them, with about `part_rows` between two cuts.
  std::vector<Cut> cuts(size_t part_rows) const {
    const size_t num_runs = runs_.tables.size();
    std::vector<size_t> run_of_fence;
    for (size_t run = 0; run < num_runs; ++run)
      run_of_fence.resize(run_of_fence.size() + ((size_of(run) + step_ - 1) / step_), run);
    const Vector order = runs_.order_of(fences(), run_);

    // At first a cut counts the fences before it, and `owners` has the run of the next one.
    std::vector<Cut> cuts;
    std::vector<size_t> owners;
    Cut passed(num_runs);
    for (size_t i = 0; i < order.size(); ++i) {
      const size_t owner = run_of_fence[order.data<int64_t>()[i]];
      if (i % std::max<size_t>(part_rows / step_, 1) == 0) {
        cuts.push_back(passed);
        owners.push_back(owner);
      }
      ++passed[owner];
    }
    run_.parallel_for(cuts.size(), [&](size_t i) { cuts[i] = exact(cuts[i], owners[i]); });
    for (size_t run = 0; run < num_runs; ++run) passed[run] = size_of(run);
    cuts.push_back(passed);
    return cuts;
  }

 private:
  size_t size_of(size_t run) const { return runs_.tables[run]->num_rows(); }

  std::vector<Vector> fences() const {
    std::vector<Vector> columns;
    for (const MergeKey& key : runs_.keys) {
      std::vector<Vector> of_runs(runs_.tables.size());
      run_.parallel_for(of_runs.size(), [&](size_t run) { of_runs[run] = fences_of(run, key); });
      const Type type = of_runs.front().type();
      columns.push_back(concat(type, std::move(of_runs)));
    }
    return columns;
  }

  Vector fences_of(size_t run, const MergeKey& key) const {
    const SegmentTable& table = *runs_.tables[run];
    // Fences that lie far apart are read one by one.
    constexpr size_t kBytesPerRead = size_t{1} << 20;
    const size_t bytes_per_step = step_ * ((table.weight() / size_of(run)) + 1);
    const size_t stride = std::max<size_t>(kBytesPerRead / bytes_per_step, 1) * step_;
    std::vector<Vector> pieces;
    std::vector<uint32_t> picks;
    for (size_t first = 0; first < size_of(run); first += stride) {
      run_.check_stop();
      const RowRange rows{first, std::min(first + stride - step_ + 1, size_of(run))};
      picks.clear();
      for (size_t row = 0; row < rows.size(); row += step_) picks.push_back(row);
      pieces.push_back(compact(gather(table.read(key.field, rows), picks)));
    }
    return concat(table.fields()[key.field].type, std::move(pieces));
  }

  /// The rows of each run that come before the next fence of `owner`.
  Cut exact(const Cut& fences_passed, size_t owner) const {
    Cut first(fences_passed.size());
    Cut last(first.size());
    std::vector<size_t> run_of_row;
    for (size_t run = 0; run < first.size(); ++run) {
      const size_t next = fences_passed[run] * step_;
      first[run] = run == owner ? next : next - std::min(next, step_ - 1);
      last[run] = run == owner ? next + 1 : std::min(next, size_of(run));
      run_of_row.resize(run_of_row.size() + last[run] - first[run], run);
    }
    const Vector order = runs_.order_of(runs_.keys_between(first, last), run_);
    for (const int64_t* row = order.data<int64_t>(); run_of_row[*row] != owner; ++row)
      ++first[run_of_row[*row]];
    return first;
  }

  const SortedRuns& runs_;
  size_t step_;
  Run& run_;
};

class MergedTable final : public Table {
 public:
  MergedTable(SortedRuns runs, Run& run) : runs_(std::move(runs)), settings_(run.settings()) {
    size_t num_rows = 0;
    size_t weight = 0;
    for (const SegmentTablePtr& table : runs_.tables) {
      num_rows += table->num_rows();
      weight += table->weight();
    }
    // A part stays in cache if it can, yet takes thousands of rows from each run.
    const size_t morsel = settings_.morsel_rows;
    const size_t bytes =
        std::max(operator_room(run).clear() / (4 * settings_.threads), morsel * 64);
    const size_t wanted = std::clamp(runs_.tables.size() * morsel / 64, morsel, 4 * morsel);
    size_t part_rows =
        std::clamp<size_t>(bytes / ((weight / num_rows) + kSortBytesPerRow), 1, wanted);
    const size_t num_runs = runs_.tables.size();
    size_t step = std::clamp<size_t>(part_rows / (8 * num_runs), 2, 256);
    if (runs_.has_text_key()) {
      // All fences are held at once, and a step of every run for each cut. Long keys balance those.
      const auto balanced = static_cast<size_t>(std::sqrt(num_rows / num_runs));
      step = std::max(step, std::min(weight / (2 * bytes), balanced));
      part_rows = std::max(part_rows, step * num_runs);
    }
    cuts_ = Cutter(runs_, step, run).cuts(part_rows);
    for (size_t part = 1, end = 0; part < cuts_.size(); ++part) {
      const size_t begin = std::exchange(end, 0);
      for (const size_t row : cuts_[part]) end += row;
      parts_.push_back({begin, end});
    }
    orders_.resize(parts_.size());
    settings_.threads = 1;
  }

  std::string describe() const override { return "sorted spilled rows"; }
  const std::vector<Field>& fields() const override { return runs_.tables.front()->fields(); }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return false; }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field,
                                     size_t& /*bytes_read*/) const override {
    return std::make_unique<Cursor>(*this, part, field);
  }

 private:
  struct PartOrder {
    std::vector<Vector> keys;
    Vector rows;
  };

  class Cursor final : public ColumnCursor {
   public:
    Cursor(const MergedTable& table, size_t part, size_t field)
        : table_(table), part_(part), field_(field) {}

    Vector read(RowRange rows, const Selection* chosen) override {
      if (!order_) load();
      Vector picks = order_->rows.slice(rows.begin - table_.parts_[part_].begin, rows.size());
      if (chosen != nullptr) picks = chosen->apply(picks);
      return gather(values_, std::span<const int64_t>(picks.data<int64_t>(), picks.size()));
    }

   private:
    void load() {
      order_ = table_.order_of(part_);
      const std::vector<MergeKey>& keys = table_.runs_.keys;
      const auto key = std::ranges::find(keys, field_, &MergeKey::field);
      values_ = key != keys.end()
                    ? order_->keys[key - keys.begin()]
                    : table_.runs_.between(table_.cuts_[part_], table_.cuts_[part_ + 1], field_);
    }

    const MergedTable& table_;
    size_t part_;
    size_t field_;
    std::shared_ptr<const PartOrder> order_;
    Vector values_;
  };

  /// Shared by the part's cursors for as long as any is open.
  std::shared_ptr<const PartOrder> order_of(size_t part) const {
    std::unique_lock lock(mutex_);
    if (std::shared_ptr<const PartOrder> known = orders_[part].lock()) return known;
    lock.unlock();
    Run run(settings_);
    const std::vector<Vector> keys = runs_.keys_between(cuts_[part], cuts_[part + 1]);
    auto order = std::make_shared<const PartOrder>(PartOrder{keys, runs_.order_of(keys, run)});
    lock.lock();
    orders_[part] = order;
    return order;
  }

  SortedRuns runs_;
  Settings settings_;
  std::vector<Cut> cuts_;
  std::vector<RowRange> parts_;
  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<const PartOrder>> orders_;
};

/// Merges runs in groups, since a part of very many would be read a few rows at a time.
void merge_groups(SortedRuns& runs, size_t most, Run& run) {
  const size_t num_groups = (runs.tables.size() + most - 1) / most;
  const auto border = [&](size_t group) {
    return runs.tables.begin() + static_cast<ptrdiff_t>(group * runs.tables.size() / num_groups);
  };
  const auto space = std::make_shared<SpillSpace>();
  std::vector<SegmentTablePtr> longer;
  for (size_t group = 0; group < num_groups; ++group) {
    const Plan merged = scan(merge_runs({border(group), border(group + 1)}, runs.keys, run));
    const std::vector<ExprPtr> columns(merged.columns().begin(), merged.columns().end() - 1);
    Pipeline pipeline(merged, columns, run);
    longer.push_back(spool(pipeline, SpillLayout(columns), space, run));
  }
  runs.tables = std::move(longer);
}

}  // namespace

TablePtr merge_runs(std::vector<SegmentTablePtr> runs, std::vector<MergeKey> keys, Run& run) {
  SegmentTablePtr first = runs.front();
  std::erase_if(runs, [](const SegmentTablePtr& table) { return table->num_rows() == 0; });
  if (runs.size() <= 1) return runs.empty() ? first : runs.front();
  first = nullptr;
  SortedRuns sorted{std::move(runs), std::move(keys)};
  const size_t most = std::max<size_t>(run.settings().morsel_rows / 128, 8);
  while (sorted.tables.size() > most) merge_groups(sorted, most, run);
  return std::make_shared<const MergedTable>(std::move(sorted), run);
}

}  // namespace kote
