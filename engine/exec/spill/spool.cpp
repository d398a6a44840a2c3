#include "exec/spill/spool.h"

#include <algorithm>

#include "column/concat.h"
#include "exec/weight.h"

namespace kote {

void PendingBatches::add(std::vector<Vector> batch, size_t num_rows) {
  columns_.resize(batch.size());
  for (size_t i = 0; i < batch.size(); ++i) {
    weight_ += flat_weight(batch[i]);
    columns_[i].push_back(std::move(batch[i]));
  }
  num_rows_ += num_rows;
}

Columns PendingBatches::take() {
  Columns rows{.num_rows = std::exchange(num_rows_, 0)};
  for (std::vector<Vector>& parts : columns_) {
    const Type type = parts.front().type();
    rows.vectors.push_back(concat(type, std::exchange(parts, {})));
  }
  weight_ = 0;
  return rows;
}

size_t rows_per_segment(size_t num_rows, size_t weight, const Settings& settings) {
  // Small enough to be put together in cache.
  constexpr size_t kSegmentBytes = size_t{1} << 20;
  return std::clamp<size_t>(kSegmentBytes / ((weight / num_rows) + 1), 1, 4 * settings.batch_rows);
}

SegmentTablePtr spool(Pipeline& pipeline, const SpillLayout& layout, const SpillSpacePtr& space,
                      Run& run) {
  std::vector<std::vector<Segment>> stripes(StripeReader::num_stripes(pipeline, run));
  StripeReader::run(pipeline, layout, run, [&](StripeReader& reader) {
    GrowingArray<std::byte> scratch;
    PendingBatches pending;
    const auto write = [&] {
      const Columns rows = pending.take();
      stripes[reader.stripe()].emplace_back(rows.vectors, rows.num_rows, *space, scratch);
    };
    while (reader.next_stripe()) {
      while (reader.next_batch()) {
        pending.add(reader.batch(), reader.size());
        // A whole batch is written as it is, without a copy.
        const size_t most = rows_per_segment(pending.num_rows(), pending.weight(), run.settings());
        if (pending.num_rows() >= std::min(most, run.settings().batch_rows / 2)) write();
      }
      if (pending.num_rows() != 0) write();
    }
  });
  std::vector<Segment> segments;
  for (std::vector<Segment>& stripe : stripes)
    std::ranges::move(stripe, std::back_inserter(segments));
  return std::make_shared<const SegmentTable>(layout.fields(), std::move(segments), space);
}

SpilledRows spool_values(Pipeline& pipeline, std::span<const ExprPtr> values, Run& run) {
  SpillLayout layout;
  SpilledRows spilled;
  for (const ExprPtr& value : values) spilled.fields.push_back(layout.field_of(value));
  spilled.table = spool(pipeline, layout, std::make_shared<SpillSpace>(), run);
  spilled.rows = {0, spilled.table->num_rows()};
  return spilled;
}

}  // namespace kote
