#include "exec/intake.h"

#include <algorithm>

#include "exec/answer_size.h"
#include "exec/execute.h"
#include "exec/spill/spool.h"
#include "exec/weight.h"
#include "plan/build.h"

namespace kote {

HeldRows pick(std::span<const ExprPtr> wanted, std::span<const ExprPtr> columns,
              const HeldRows& rows) {
  std::unordered_map<ColumnId, size_t> places;
  for (size_t i = 0; i < columns.size(); ++i) places[columns[i]->column] = i;
  std::vector<size_t> picked;
  picked.reserve(wanted.size());
  for (const ExprPtr& column : wanted) picked.push_back(places.at(column->column));
  return columns_at(rows, picked);
}

Intake::Intake(Plan plan, std::vector<ExprPtr> values, Run& run)
    : plan_(std::move(plan)), values_(std::move(values)), run_(run) {
  if (streams(plan_)) {
    pipeline_.emplace(plan_, values_, run);
  } else {
    held_ = kote::hold(plan_, run);
  }
}

Pipeline& Intake::pipeline() {
  if (!pipeline_) pipeline_.emplace(scan_held(plan_.columns(), *held_), values_, run_);
  return *pipeline_;
}

Columns Intake::from_whole(const Columns& rows) const {
  std::vector<ExprPtr> computed;
  std::vector<ExprPtr> passed;
  for (const ExprPtr& value : values_) (value->is_column() ? passed : computed).push_back(value);
  Columns results;
  if (!computed.empty()) results = compute(scan(plan_.columns(), rows), computed, run_);
  Columns picked = std::get<Columns>(pick(passed, plan_.columns(), rows));

  Columns merged{.num_rows = rows.num_rows};
  auto next_passed = picked.vectors.begin();
  auto next_computed = results.vectors.begin();
  for (const ExprPtr& value : values_)
    merged.vectors.push_back(std::move(*(value->is_column() ? next_passed : next_computed)++));
  return merged;
}

std::optional<Columns> Intake::try_collect(size_t work_per_row) {
  const Columns* rows = whole();
  if (rows == nullptr) {
    std::optional<Columns> collected = kote::try_collect(pipeline(), work_per_row, run_);
    // Rows that could never be handed over are not worth writing to disk first.
    if (!collected) require_room_for_answer(pipeline(), run_.answer_row_bytes(plan_));
    return collected;
  }
  for (const ExprPtr& value : values_) work_per_row += value->is_column() ? 0 : value->type.width();
  if (!operator_room(run_).allows(saturated_bytes(rows->num_rows, work_per_row)))
    return std::nullopt;
  return from_whole(*rows);
}

HeldRows Intake::hold() {
  if (held_ && std::ranges::all_of(values_, &Expr::is_column))
    return pick(values_, plan_.columns(), *held_);
  if (std::optional<Columns> rows = try_collect(0)) return std::move(*rows);
  if (!held_ || whole() != nullptr) return spool_values(pipeline(), values_, run_);

  // What is on disk already stays there, and only the new values are written.
  std::vector<ExprPtr> computed = values_;
  std::erase_if(computed, [](const ExprPtr& value) { return value->is_column(); });
  SpillLayout layout(computed);
  const SegmentTablePtr added = spool(pipeline(), layout, std::make_shared<SpillSpace>(), run_);
  std::vector<ExprPtr> columns = plan_.columns();
  columns.insert(columns.end(), layout.columns().begin(), layout.columns().end());
  return pick(layout.add_all(values_), columns, with_columns(std::get<SpilledRows>(*held_), added));
}

Columns Intake::collect() {
  if (const Columns* rows = whole()) return from_whole(*rows);
  // Only rows that have been counted can be written straight into buffers, which may be paged.
  if (pipeline().rows_before(pipeline().num_morsels())) return kote::collect(pipeline(), run_);
  HeldRows rows = hold();
  if (auto* fitted = std::get_if<Columns>(&rows)) return std::move(*fitted);
  const Plan spooled = scan_held(project(plan_, values_, {}).columns(), rows);
  return compute(spooled, {spooled.columns().begin(), spooled.columns().end() - 1}, run_);
}

Columns Intake::collect_answer(const TextSink& take_text) {
  if (const Columns* rows = whole()) return from_whole(*rows);
  return kote::collect_answer(pipeline(), take_text, run_);
}

}  // namespace kote
