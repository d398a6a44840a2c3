#include "exec/row_stream.h"

#include <numeric>

#include "exec/execute.h"
#include "exec/weight.h"
#include "plan/build.h"

namespace kote {
namespace {

/// A lane pauses once it holds this much: a morsel of a wide table, or of a join, may be any size.
size_t max_lane_bytes(const Settings& settings) {
  return std::min(size_t{128} << 20, memory_limit() / (8 * settings.threads));
}

size_t text_bytes_of(const Columns& rows) {
  size_t bytes = 0;
  for (const Vector& vector : rows.vectors)
    bytes += vector.type().is_string() ? text_weight(vector) : 0;
  return bytes;
}

}  // namespace

RowStream::RowStream(const Plan& plan, std::span<const ExprPtr> values, Run& run)
    : run_(run), types_(types_of(values)), outputs_(values.size()) {
  std::iota(outputs_.begin(), outputs_.end(), 0);
  // A limit that keeps every row tells the caches that the caller will not hold on to the result.
  const bool drops_limit = run.settings().is_on("push_limits");
  const Plan query =
      prepare_query(project(drops_limit ? plan.then(Limit{}) : plan, values, {}), run);
  pipeline_.emplace(query.input(), query.exprs(), run);
  for (size_t index = 0; index < pipeline_->num_lanes(); ++index)
    workers_.emplace_back().lane.emplace(*pipeline_, index);
}

std::vector<Columns> RowStream::take(size_t num_rows) {
  while (pipeline_ && num_ready_rows_ < num_rows) compute_ahead(num_rows);
  size_t wanted = std::min(num_rows, num_ready_rows_);
  num_ready_rows_ -= wanted;
  num_held_rows_ -= wanted;
  std::vector<Columns> batches;
  while (wanted != 0) {
    Columns& first = ready_.front();
    if (first.num_rows <= wanted) {
      batches.push_back(std::move(first));
      ready_.pop_front();
    } else {
      batches.push_back(first.slice({0, wanted}));
      first = first.slice({wanted, first.num_rows});
    }
    wanted -= batches.back().num_rows;
  }
  return batches;
}

Columns RowStream::take_joined(size_t num_rows) {
  std::vector<Columns> batches = take(num_rows);
  Columns joined;
  for (const Columns& batch : batches) joined.num_rows += batch.num_rows;
  for (size_t column = 0; column < types_.size(); ++column) {
    std::vector<Vector> parts;
    parts.reserve(batches.size());
    for (Columns& batch : batches) parts.push_back(std::move(batch.vectors[column]));
    joined.vectors.push_back(concat_in_parallel(types_[column], std::move(parts), run_));
  }
  return joined;
}

size_t RowStream::modest_count(size_t num_rows) {
  if (std::ranges::none_of(types_, &Type::is_string)) return num_rows;
  const size_t max_bytes = std::clamp(memory_limit() / 16, size_t{1} << 20, size_t{128} << 20);
  size_t count = 0;
  size_t bytes = 0;
  for (size_t next = 0; count < num_rows; ++next) {
    while (pipeline_ && next == ready_.size()) {
      // Later text may be longer, so only a few times as many rows are computed as were seen.
      const size_t expected = max_bytes / ((bytes / (count + 1)) + 1);
      compute_ahead(std::max(std::min({num_rows, expected, 4 * count}), count + 1));
    }
    if (next == ready_.size()) break;
    const size_t size = ready_[next].num_rows;
    const size_t weight = text_bytes_of(ready_[next]);
    if (bytes + weight > max_bytes)
      return std::clamp<size_t>(count + (size * (max_bytes - bytes) / weight), 1, num_rows);
    count += size;
    bytes += weight;
  }
  return num_rows;
}

void RowStream::put_back(std::vector<Columns> batches) {
  for (; !batches.empty(); batches.pop_back()) {
    num_ready_rows_ += batches.back().num_rows;
    num_held_rows_ += batches.back().num_rows;
    ready_.push_front(std::move(batches.back()));
  }
}

void RowStream::compute_ahead(size_t num_rows) {
  read_verified(*pipeline_, [&] {
    run_.parallel_for(workers_.size(), [&](size_t index) { drive(workers_[index], num_rows); });
  });
  release_in_order();
  if (num_released_ < pipeline_->num_morsels()) return;
  workers_.clear();
  pipeline_.reset();
}

void RowStream::drive(Worker& worker, size_t num_rows) {
  const size_t max_bytes = std::max<size_t>(max_lane_bytes(run_.settings()), 1);
  while (worker.morsel != nullptr || start_morsel(worker, num_rows)) {
    KeptBatches& kept = *worker.morsel;
    if (kept.batches.empty()) worker.bytes = 0;
    while (worker.bytes < max_bytes && worker.lane->next_batch()) {
      kept.add(*worker.lane, outputs_);
      if (outputs_.empty()) kept.batches.push_back({.num_rows = worker.lane->size()});
      num_held_rows_ += worker.lane->size();
      worker.bytes += sizeof(Columns);
      for (const Vector& vector : kept.batches.back().vectors) worker.bytes += held_weight(vector);
    }
    kept.reserve();
    if (worker.bytes >= max_bytes) return;
    worker.morsel = nullptr;
  }
}

bool RowStream::start_morsel(Worker& worker, size_t num_rows) {
  const std::scoped_lock lock(mutex_);
  // Morsels begin in whole turns, one for each lane, or else a small request would use one thread.
  const bool completes_turn = started_.size() % workers_.size() != 0;
  if ((num_held_rows_ >= num_rows && !completes_turn) || !worker.lane->next_morsel()) return false;
  worker.morsel = &started_[worker.lane->morsel()];
  return true;
}

void RowStream::release_in_order() {
  while (!started_.empty()) {
    KeptBatches& first = started_.begin()->second;
    num_ready_rows_ += std::exchange(first.num_rows, 0);
    for (Columns& batch : std::exchange(first.batches, {})) ready_.push_back(std::move(batch));
    if (std::ranges::find(workers_, &first, &Worker::morsel) != workers_.end()) return;
    started_.erase(started_.begin());
    ++num_released_;
  }
}

}  // namespace kote
