#include "exec/collect.h"

#include <deque>
#include <numeric>

#include "column/concat.h"
#include "column/gather.h"
#include "column/memory_budget.h"

namespace kote {
namespace {

/// The batches kept from one morsel.
struct Kept {
  std::deque<Columns> batches;
  size_t num_rows = 0;
  Reservation reservation;

  void add(Lane& lane, std::span<const size_t> outputs) {
    num_rows += lane.size();
    if (outputs.empty()) return;
    Columns& batch = batches.emplace_back(Columns{.num_rows = lane.size()});
    for (const size_t output : outputs) batch.vectors.push_back(lane.retain(output));
  }

  /// A batch's buffers are too small to be counted one by one.
  void reserve() {
    size_t bytes = 0;
    for (const Columns& batch : batches) {
      for (const Vector& vector : batch.vectors) bytes += vector.row_bytes();
    }
    reservation = Reservation(bytes);
  }
};

/// Joins the rows in `range` of the kept batches.
std::vector<Vector> join_batches(std::span<Kept> morsels, RowRange range,
                                 std::span<const Type> types, Run& run) {
  std::vector<std::vector<Vector>> columns(types.size());
  size_t row = 0;
  for (Kept& morsel : morsels) {
    for (const Columns& batch : std::exchange(morsel.batches, {})) {
      const size_t begin = std::max(row, range.begin);
      const size_t end = std::min(row + batch.num_rows, range.end);
      for (size_t i = 0; begin < end && i < types.size(); ++i) {
        columns[i].push_back(batch.vectors[i].slice(begin - row, end - begin));
      }
      row += batch.num_rows;
    }
  }
  return concat_columns(types, std::move(columns), run);
}

/// A column whose length is known, written in place by every lane.
class ColumnWriter {
 public:
  ColumnWriter(Type type, size_t size) : column_(Vector::allocate(type, size)) {}

  void write(const Vector& values, size_t row) {
    uint8_t* mask = nullptr;
    if ((values.is_encoded() ? values.entries() : values).mask() != nullptr) {
      const std::scoped_lock lock(mutex_);
      if (!mask_) mask_ = Buffer::zeroed(column_.size());
      mask = mask_.as() + row;
    }
    flatten_into(values, column_.data<uint8_t>() + (row * column_.type().width()), mask);
  }
  Vector finish() const { return column_.with_mask(mask_); }

 private:
  Vector column_;
  std::mutex mutex_;
  Buffer mask_;
};

}  // namespace

std::vector<Type> types_of(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

std::vector<Vector> concat_columns(std::span<const Type> types,
                                   std::vector<std::vector<Vector>> columns, Run& run) {
  std::vector<Vector> joined;
  for (size_t i = 0; i < types.size(); ++i) {
    size_t num_rows = 0;
    for (const Vector& part : columns[i]) num_rows += part.size();
    Concatenation whole(types[i], std::move(columns[i]));
    // Consecutive parts go to one thread, so that threads seldom touch the same fresh page.
    const size_t num_parts = whole.num_parts();
    const size_t num_tasks = std::min(num_parts, 1 + (num_rows / (2 * run.settings().morsel_rows)));
    run.parallel_for(num_tasks, [&](size_t task) {
      const size_t end = (task + 1) * num_parts / num_tasks;
      for (size_t part = task * num_parts / num_tasks; part < end; ++part) whole.copy_part(part);
    });
    joined.push_back(whole.finish());
  }
  return joined;
}

Columns collect(Pipeline& pipeline, Run& run) {
  const std::vector<ExprPtr>& outputs = pipeline.outputs();
  const std::optional<size_t> known_rows = pipeline.rows_before(pipeline.num_morsels());
  if (known_rows && outputs.empty()) return {.num_rows = *known_rows};

  // An output that is asked for twice is collected once. Strings are joined afterwards even when
  // their place is known, so that they can stay encoded.
  std::unordered_map<const Expr*, size_t> first_use;
  std::vector<size_t> joined_outputs;
  std::vector<Type> joined_types;
  std::deque<std::pair<size_t, ColumnWriter>> writers;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!first_use.try_emplace(outputs[i].get(), i).second) continue;
    const Type& type = outputs[i]->type;
    if (known_rows && !type.is_string()) {
      writers.emplace_back(std::piecewise_construct, std::tuple(i), std::tuple(type, *known_rows));
    } else {
      joined_outputs.push_back(i);
      joined_types.push_back(type);
    }
  }

  std::vector<Kept> morsels(pipeline.num_morsels());
  pipeline.run(Schedule::kForward, [&](Lane& lane) {
    while (lane.next_morsel()) {
      Kept kept;
      const size_t first_row = pipeline.rows_before(lane.morsel()).value_or(0);
      while (lane.next_batch()) {
        for (auto& [output, writer] : writers)
          writer.write(lane.output(output), first_row + kept.num_rows);
        kept.add(lane, joined_outputs);
      }
      kept.reserve();
      morsels[lane.morsel()] = std::move(kept);
    }
  });

  Columns rows{.vectors = std::vector<Vector>(outputs.size())};
  for (const Kept& kept : morsels) rows.num_rows += kept.num_rows;
  std::vector<Vector> joined = join_batches(morsels, {0, rows.num_rows}, joined_types, run);
  for (size_t i = 0; i < joined.size(); ++i) rows.vectors[joined_outputs[i]] = std::move(joined[i]);
  for (const auto& [output, writer] : writers) rows.vectors[output] = writer.finish();
  for (size_t i = 0; i < outputs.size(); ++i)
    rows.vectors[i] = rows.vectors[first_use[outputs[i].get()]];
  return rows;
}

Columns collect_limited(Pipeline& pipeline, const Limit& limit, Run& run) {
  const size_t wanted = limit.rows_spanned();
  const size_t num_morsels = pipeline.num_morsels();
  std::vector<size_t> outputs(pipeline.outputs().size());
  std::iota(outputs.begin(), outputs.end(), 0);

  // Morsels are counted from the end that the limit starts at. Once an unbroken run of finished
  // ones holds enough rows, the rest are not needed.
  std::vector<Kept> morsels(num_morsels);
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
      Kept kept;
      while ((limit.from_end || kept.num_rows < wanted) && lane.next_batch()) {
        kept.add(lane, outputs);
        while (limit.from_end && !kept.batches.empty() &&
               kept.num_rows - kept.batches.front().num_rows >= wanted) {
          kept.num_rows -= kept.batches.front().num_rows;
          kept.batches.pop_front();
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

}  // namespace kote
