#include "exec/spill/spilled_sort.h"

#include <algorithm>

#include "column/gather.h"
#include "exec/sort/sort.h"
#include "exec/spill/merge.h"
#include "exec/spill/spool.h"
#include "exec/weight.h"

namespace kote {
namespace {

/// A longer run would be sorted by one thread for too long, and saves little.
constexpr size_t kMaxRunBytes = size_t{1} << 30;

std::vector<Segment> write_run(PendingBatches& pending, std::span<const MergeKey> keys,
                               SpillSpace& space, Run& run) {
  const size_t step = pending.rows_per_segment(run.settings());
  const Columns rows = pending.take();
  std::vector<SortColumn> key_columns;
  for (const MergeKey& key : keys) key_columns.push_back({rows.vectors[key.field], key.order});
  const Vector order = sort_order(std::move(key_columns), rows.num_rows, run);

  std::vector<Segment> segments;
  GrowingArray<std::byte> scratch;
  std::vector<Vector> sorted(rows.vectors.size());
  for (size_t first = 0; first < rows.num_rows; first += step) {
    run.check_stop();
    const std::span<const int64_t> picks(order.data<int64_t>() + first,
                                         std::min(step, rows.num_rows - first));
    for (size_t i = 0; i < sorted.size(); ++i) sorted[i] = gather(rows.vectors[i], picks);
    segments.emplace_back(sorted, picks.size(), space, scratch);
  }
  return segments;
}

}  // namespace

SpilledRows sort_on_disk(Pipeline& pipeline, std::span<const SortKey> keys,
                         std::span<const ExprPtr> columns, Run& run) {
  if (keys.empty()) return spool_values(pipeline, columns, run);
  SpillLayout layout;
  SpilledRows sorted;
  for (const ExprPtr& column : columns) sorted.fields.push_back(layout.field_of(column));
  std::vector<MergeKey> merge_keys;
  for (const SortKey& key : keys) merge_keys.push_back({layout.field_of(key.value), key.order});

  const size_t share = operator_room(run).clear() / 4 * 3 / run.settings().threads;
  const size_t run_bytes =
      std::min(std::max(share, run.settings().morsel_rows * 128), kMaxRunBytes);
  const auto space = std::make_shared<SpillSpace>();
  std::vector<std::vector<SegmentTablePtr>> stripes(StripeReader::num_stripes(pipeline, run));
  StripeReader::run(pipeline, layout, run, [&](StripeReader& reader) {
    PendingBatches pending;
    const auto write = [&] {
      stripes[reader.stripe()].push_back(std::make_shared<const SegmentTable>(
          layout.fields(), write_run(pending, merge_keys, *space, run), space));
    };
    while (reader.next_stripe()) {
      while (reader.next_batch()) {
        pending.add(reader.batch(), reader.size());
        if (pending.weight() + (pending.num_rows() * kSortBytesPerRow) >= run_bytes) write();
      }
      if (pending.num_rows() != 0) write();
    }
  });

  std::vector<SegmentTablePtr> runs{
      std::make_shared<const SegmentTable>(layout.fields(), std::vector<Segment>(), space)};
  for (auto& stripe : stripes) std::ranges::move(stripe, std::back_inserter(runs));
  sorted.table = merge_runs(std::move(runs), std::move(merge_keys), run);
  sorted.rows = {0, sorted.table->num_rows()};
  return sorted;
}

}  // namespace kote
