#include "exec/execute.h"

#include <iomanip>

#include "exec/aggregate/aggregate.h"
#include "exec/collect.h"
#include "exec/fetch.h"
#include "exec/kept/kept.h"
#include "exec/limit.h"
#include "exec/quantiles/by_passes.h"
#include "exec/sort/sort.h"
#include "exec/sort/top_k.h"
#include "exec/stopwatch.h"
#include "exec/window/window.h"
#include "plan/build.h"
#include "plan/explain.h"
#include "plan/foreign/foreign_table.h"
#include "plan/sharing.h"

namespace kote {
namespace {

/// The vectors of `wanted` out of `rows`, which holds `columns`.
Columns pick(std::span<const ExprPtr> wanted, std::span<const ExprPtr> columns,
             const Columns& rows) {
  std::unordered_map<ColumnId, size_t> places;
  for (size_t i = 0; i < columns.size(); ++i) places[columns[i]->column] = i;
  Columns picked{.num_rows = rows.num_rows};
  for (const ExprPtr& column : wanted)
    picked.vectors.push_back(rows.vectors[places.at(column->column)]);
  return picked;
}

class Executor {
 public:
  Executor(const Plan& plan, Run& run) : plan_(plan), run_(run) {}

  /// For the operators that stream.
  Columns operator()(const auto& /*op*/) const { return compute(plan_, plan_.columns(), run_); }

  Columns operator()(const Project& /*project*/) const {
    return compute(plan_.input(), plan_.exprs(), run_);
  }

  Columns operator()(const Limit& limit) const {
    Pipeline pipeline(plan_.input(), plan_.columns(), run_);
    return collect_limited(pipeline, limit, run_);
  }

  Columns operator()(const Sort& sort) const {
    return sort_rows(compute(plan_.input(), keys_then_columns(), run_), sort.keys, run_);
  }

  Columns operator()(const TopK& top) const {
    Pipeline pipeline(plan_.input(), keys_then_columns(), run_);
    return top_rows(pipeline, top, run_);
  }

  Columns operator()(const Aggregate& aggregate) const {
    const Plan whole(aggregate, plan_.inputs());
    if (const auto row = quantiles_by_passes(plan_.input(), aggregate, run_))
      return pick(plan_.columns(), whole.columns(), *row);
    return pick(plan_.columns(), whole.columns(), aggregate_rows(plan_.input(), aggregate, run_));
  }

  Columns operator()(const NumberRows& number) const {
    Columns rows = execute(plan_.input(), run_);
    rows.vectors.push_back(Vector::sequence(static_cast<int64_t>(number.first), rows.num_rows));
    return pick(plan_.columns(), Plan(number, plan_.inputs()).columns(), rows);
  }

  Columns operator()(const Fetch& fetch) const {
    const Plan& input = plan_.input();
    Columns rows = execute(input, run_);
    const Vector positions = pick({&fetch.positions, 1}, input.columns(), rows).vectors.front();
    for (Vector& column : fetch_columns(plan_, positions, run_))
      rows.vectors.push_back(std::move(column));
    return pick(plan_.columns(), Plan(fetch, plan_.inputs()).columns(), rows);
  }

  Columns operator()(const Cache& cache) const {
    // One run may reach a cache by several ways.
    if (const std::optional<Columns> held = cache.slot->find(cache.kept))
      return pick(plan_.columns(), cache.kept, *held);
    const Columns rows = compute(plan_.input(), cache.kept, run_);
    cache.slot->keep(cache.kept, rows);
    return pick(plan_.columns(), cache.kept, rows);
  }

  Columns operator()(const Shared& shared) const {
    const std::scoped_lock lock(shared.result->mutex);
    std::optional<Columns>& rows = shared.result->rows;
    if (!rows) rows = execute(*shared.source, run_);
    return pick(plan_.columns(), shared.source->columns(), *rows);
  }

 private:
  std::vector<ExprPtr> keys_then_columns() const {
    std::vector<ExprPtr> values = plan_.exprs();
    values.insert(values.end(), plan_.columns().begin(), plan_.columns().end());
    return values;
  }

  const Plan& plan_;
  Run& run_;
};

void mark_caches_used(const Plan& plan) {
  if (const auto* cache = plan.as<Cache>()) cache->slot->mark_used();
  for (const Plan& input : plan.inputs()) mark_caches_used(input);
}

}  // namespace

Columns compute(const Plan& plan, const std::vector<ExprPtr>& values, Run& run) {
  if (streams(plan)) {
    Pipeline pipeline(plan, values, run);
    return collect(pipeline, run);
  }
  // Columns that an operator has already computed whole are passed on without a copy.
  const Columns rows = execute(plan, run);
  std::vector<ExprPtr> computed = values;
  std::erase_if(computed, [](const ExprPtr& value) { return value->is_column(); });
  Columns results;
  if (!computed.empty()) results = compute(scan(plan.columns(), rows), computed, run);
  std::vector<ExprPtr> passed = values;
  std::erase_if(passed, [](const ExprPtr& value) { return !value->is_column(); });
  Columns picked = pick(passed, plan.columns(), rows);

  Columns merged{.num_rows = rows.num_rows};
  auto next_passed = picked.vectors.begin();
  auto next_computed = results.vectors.begin();
  for (const ExprPtr& value : values) {
    merged.vectors.push_back(std::move(*(value->is_column() ? next_passed : next_computed)++));
  }
  return merged;
}

Columns execute(const Plan& plan, Run& run) {
  const Stopwatch stopwatch(run, plan);
  Columns rows = std::visit(Executor(plan, run), plan.op());
  if (!streams(plan) || plan.as<Project>() != nullptr) {
    OperatorFigures figures{.rows = rows.num_rows};
    for (const Vector& vector : rows.vectors) figures.bytes += vector.row_bytes();
    run.add_figures(plan, figures);
  }
  return rows;
}

Plan prepare_query(const Plan& plan, Run& run) {
  const Plan optimized = optimize(with_kept_values(plan, run), run.settings().disabled);
  if (!plan.columns().empty()) mark_caches_used(plan);
  Plan answered = with_foreign_answers(optimized, true);
  run.progress().expect(answered);
  return answered;
}

Columns run_query(const Plan& plan, Run& run, const TextSink& take_text) {
  const Plan optimized = prepare_query(plan, run);
  if (optimized.input().as<Window>() != nullptr) return return_window(optimized, run, take_text);
  if (!streams(optimized.input())) return execute(optimized, run);
  Pipeline pipeline(optimized.input(), optimized.exprs(), run);
  return collect(pipeline, run, take_text);
}

std::string explain_query(const Plan& plan, Run& run) {
  const Plan optimized =
      with_foreign_answers(optimize(plan, run.settings().disabled), run.is_measured());
  if (!run.is_measured()) return explain(optimized);
  execute(optimized, run);
  return explain(optimized, [&](const Plan& node) {
    const auto [rows, bytes, time] = run.figures_of(node);
    return join_text("  (", rows, " rows, ", std::fixed, std::setprecision(2),
                     std::chrono::duration<double, std::milli>(time).count(), " ms, ", bytes,
                     " bytes)");
  });
}

}  // namespace kote
