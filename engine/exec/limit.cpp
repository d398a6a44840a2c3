#include "exec/limit.h"

#include <numeric>

#include "exec/collect.h"
#include "exec/kept_batches.h"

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

}  // namespace

Columns collect_limited(Pipeline& pipeline, const Limit& limit, Run& run) {
  const size_t wanted = limit.rows_spanned();
  const size_t num_morsels = pipeline.num_morsels();
  std::vector<size_t> outputs(pipeline.outputs().size());
  std::iota(outputs.begin(), outputs.end(), 0);

  // Morsels are counted from the end that the limit starts at. Once an unbroken run of finished
  // ones holds enough rows, the rest are not needed.
  std::vector<KeptBatches> morsels(num_morsels);
  std::vector<bool> is_finished(num_morsels);
  size_t num_settled = 0;
  std::atomic<size_t> settled_rows = 0;
  std::mutex mutex;
  const auto from_start = [&](size_t turn) {
    return limit.from_end ? num_morsels - 1 - turn : turn;
  };

  pipeline.run(limit.from_end ? Schedule::kBackward : Schedule::kForward, [&](Lane& lane) {
    lane.before_each_batch([&] { return settled_rows < wanted; });
    while (settled_rows < wanted && lane.next_morsel()) {
      KeptBatches kept;
      while ((limit.from_end || kept.num_rows < wanted) && lane.next_batch()) {
        kept.add(lane, outputs);
        while (limit.from_end && !kept.batches.empty() &&
               kept.num_rows - kept.batches.front().num_rows >= wanted) {
          kept.drop_first();
        }
      }
      kept.reserve();
      const std::scoped_lock lock(mutex);
      morsels[lane.morsel()] = std::move(kept);
      is_finished[lane.morsel()] = true;
      while (settled_rows < wanted && num_settled < num_morsels &&
             is_finished[from_start(num_settled)]) {
        settled_rows += morsels[from_start(num_settled++)].num_rows;
      }
    }
  });

  const std::span all(morsels);
  const RowRange range = limit.within(settled_rows);
  return {range.size(),
          join_batches(limit.from_end ? all.last(num_settled) : all.first(num_settled), range,
                       types_of(pipeline.outputs()), run)};
}

HeldRows limited(HeldRows rows, const Limit& limit) {
  if (auto* spilled = std::get_if<SpilledRows>(&rows)) {
    const RowRange kept = limit.within(spilled->rows.size());
    spilled->rows = {spilled->rows.begin + kept.begin, spilled->rows.begin + kept.end};
    return rows;
  }
  auto& whole = std::get<Columns>(rows);
  const RowRange kept = limit.within(whole.num_rows);
  whole.num_rows = kept.size();
  for (Vector& column : whole.vectors) column = column.slice(kept.begin, kept.size());
  return rows;
}

}  // namespace kote
