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

size_t PendingBatches::rows_per_segment(const Settings& settings) const {
  // Small enough to be put together in cache, unless a column's share would be too short a read.
  const size_t bytes = std::max(size_t{1} << 20, columns_.size() * (size_t{16} << 10));
  return std::clamp<size_t>(bytes / ((weight_ / num_rows_) + 1), 1, 4 * settings.batch_rows);
}

void SegmentWriter::add(std::vector<Vector> batch, size_t num_rows) {
  pending_.add(std::move(batch), num_rows);
  // A whole batch is written as it is, without a copy.
  const size_t enough = std::min(pending_.rows_per_segment(settings_), settings_.batch_rows / 2);
  if (pending_.num_rows() >= enough) write();
}

std::vector<Segment> SegmentWriter::take() {
  if (pending_.num_rows() != 0) write();
  return std::exchange(segments_, {});
}

void SegmentWriter::write() {
  const size_t step = 2 * pending_.rows_per_segment(settings_);
  const Columns rows = pending_.take();
  std::vector<Vector> slices(rows.vectors.size());
  for (size_t first = 0; first < rows.num_rows; first += step) {
    const size_t size = std::min(step, rows.num_rows - first);
    for (size_t i = 0; i < slices.size(); ++i) slices[i] = rows.vectors[i].slice(first, size);
    segments_.emplace_back(slices, size, space_, scratch_);
  }
}

SegmentTablePtr table_of_pieces(std::span<std::vector<Segment>> pieces, std::vector<Field> fields,
                                SpillSpacePtr space) {
  std::vector<Segment> segments;
  for (std::vector<Segment>& piece : pieces) std::ranges::move(piece, std::back_inserter(segments));
  return std::make_shared<const SegmentTable>(std::move(fields), std::move(segments),
                                              std::move(space));
}

SegmentTablePtr spool(Pipeline& pipeline, const SpillLayout& layout, const SpillSpacePtr& space,
                      Run& run) {
  std::vector<std::vector<Segment>> stripes(StripeReader::num_stripes(pipeline, run));
  StripeReader::run(pipeline, layout, run, [&](StripeReader& reader) {
    SegmentWriter writer(*space, run.settings());
    while (reader.next_stripe()) {
      while (reader.next_batch()) writer.add(reader.batch(), reader.size());
      stripes[reader.stripe()] = writer.take();
    }
  });
  return table_of_pieces(stripes, layout.fields(), space);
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
