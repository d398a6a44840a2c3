#include "exec/limit.h"

#include <numeric>

#include "exec/collect.h"
#include "exec/kept_batches.h"
#include "exec/spill/spool.h"
#include "exec/weight.h"

namespace kote {
namespace {

/// Joins the rows in `range` of the kept batches.
std::vector<Vector> join_batches(std::span<KeptBatches> morsels, RowRange range,
                                 std::span<const Type> types, Run& run) {
  std::vector<std::vector<Vector>> columns(types.size());
  size_t row = 0;
  for (KeptBatches& morsel : morsels) {
    for (const Columns& batch : std::exchange(morsel.batches, {})) {
      const size_t begin = std::max(row, range.begin);
      const size_t end = std::min(row + batch.num_rows, range.end);
      for (size_t i = 0; begin < end && i < types.size(); ++i) {
        columns[i].push_back(batch.vectors[i].slice(begin - row, end - begin));
      }
      row += batch.num_rows;
    }
  }
  std::vector<Vector> joined;
  joined.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i)
    joined.push_back(concat_in_parallel(types[i], std::move(columns[i]), run));
  return joined;
}

/// Morsels are counted from the end that the limit starts at. Once an unbroken run of finished ones
/// holds enough rows, the rest are not needed. Safe for concurrent use.
class SettledMorsels {
 public:
  SettledMorsels(size_t num_morsels, const Limit& limit)
      : wanted_(limit.rows_spanned()), from_end_(limit.from_end), sizes_(num_morsels) {}

  Schedule schedule() const { return from_end_ ? Schedule::kBackward : Schedule::kForward; }
  size_t num_rows() const { return num_rows_; }
  bool are_too_few() const { return num_rows_ < wanted_; }
  /// Whether a morsel that has given `num_rows` must be read on.
  bool needs_more_than(size_t num_rows) const { return from_end_ || num_rows < wanted_; }

  void finish(size_t morsel, size_t num_rows) {
    const std::scoped_lock lock(mutex_);
    sizes_[from_end_ ? sizes_.size() - 1 - morsel : morsel] = num_rows;
    while (are_too_few() && count_ < sizes_.size()) {
      const std::optional<size_t> size = sizes_[count_];
      if (!size) return;
      num_rows_ += *size;
      ++count_;
    }
  }

  template <class OfMorsel>
  std::span<OfMorsel> among(std::vector<OfMorsel>& all) const {
    return from_end_ ? std::span(all).last(count_) : std::span(all).first(count_);
  }

 private:
  size_t wanted_;
  bool from_end_;
  std::mutex mutex_;
  std::vector<std::optional<size_t>> sizes_;
  size_t count_ = 0;
  std::atomic<size_t> num_rows_ = 0;
};

/// The values are held twice while they are joined.
size_t weight_to_join(const Columns& batch) {
  size_t bytes = 0;
  for (const Vector& vector : batch.vectors) bytes += held_weight(vector) + vector.row_bytes();
  return bytes;
}

}  // namespace

std::optional<Columns> try_collect_limited(Pipeline& pipeline, const Limit& limit, Run& run) {
  const size_t wanted = limit.rows_spanned();
  std::vector<size_t> outputs(pipeline.outputs().size());
  std::iota(outputs.begin(), outputs.end(), 0);
  std::vector<KeptBatches> morsels(pipeline.num_morsels());
  SettledMorsels settled(morsels.size(), limit);
  const bool is_weighed = wanted > run.settings().batch_rows && !outputs.empty();
  Room room = operator_room(run);
  std::atomic<size_t> weight = 0;
  std::atomic<bool> is_out_of_room = false;

  pipeline.run(settled.schedule(), [&](Lane& lane) {
    const auto goes_on = [&] { return settled.are_too_few() && !is_out_of_room; };
    lane.before_each_batch(goes_on);
    while (goes_on() && lane.next_morsel()) {
      KeptBatches& kept = morsels[lane.morsel()];
      while (settled.needs_more_than(kept.num_rows) && lane.next_batch()) {
        kept.add(lane, outputs);
        if (is_weighed) weight += weight_to_join(kept.batches.back());
        if (!room.allows(weight)) is_out_of_room = true;
        while (limit.from_end && !kept.batches.empty() &&
               kept.num_rows - kept.batches.front().num_rows >= wanted) {
          if (is_weighed) weight -= weight_to_join(kept.batches.front());
          kept.drop_first();
        }
      }
      kept.reserve();
      settled.finish(lane.morsel(), kept.num_rows);
    }
  });
  if (is_out_of_room) return std::nullopt;

  const RowRange range = limit.within(settled.num_rows());
  return Columns{range.size(),
                 join_batches(settled.among(morsels), range, types_of(pipeline.outputs()), run)};
}

HeldRows spool_limited(Pipeline& pipeline, const Limit& limit, Run& run) {
  std::vector<Field> fields;
  for (const ExprPtr& output : pipeline.outputs()) fields.push_back({output->name, output->type});
  const auto space = std::make_shared<SpillSpace>();
  std::vector<std::vector<Segment>> morsels(pipeline.num_morsels());
  SettledMorsels settled(morsels.size(), limit);

  pipeline.run(settled.schedule(), [&](Lane& lane) {
    SegmentWriter writer(*space, run.settings());
    lane.before_each_batch([&] { return settled.are_too_few(); });
    while (settled.are_too_few() && lane.next_morsel()) {
      size_t num_rows = 0;
      for (; settled.needs_more_than(num_rows) && lane.next_batch(); num_rows += lane.size()) {
        std::vector<Vector> batch(fields.size());
        for (size_t i = 0; i < batch.size(); ++i) batch[i] = lane.retain(i);
        writer.add(std::move(batch), lane.size());
      }
      morsels[lane.morsel()] = writer.take();
      settled.finish(lane.morsel(), num_rows);
    }
  });
  return limited(all_of_table(table_of_pieces(settled.among(morsels), std::move(fields), space)),
                 limit);
}

HeldRows limited(HeldRows rows, const Limit& limit) {
  if (auto* spilled = std::get_if<SpilledRows>(&rows)) {
    const RowRange kept = limit.within(spilled->rows.size());
    spilled->rows = {spilled->rows.begin + kept.begin, spilled->rows.begin + kept.end};
    return rows;
  }
  const auto& whole = std::get<Columns>(rows);
  return whole.slice(limit.within(whole.num_rows));
}

}  // namespace kote
