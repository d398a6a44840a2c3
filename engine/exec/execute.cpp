#include "exec/execute.h"

#include <iomanip>

#include "exec/aggregate/aggregate.h"
#include "exec/collect.h"
#include "exec/intake.h"
#include "exec/kept/kept.h"
#include "exec/limit.h"
#include "exec/row_guess.h"
#include "exec/scan/fetch.h"
#include "exec/sort/sort.h"
#include "exec/sort/top_k.h"
#include "exec/spill/quantiles_by_passes.h"
#include "exec/spill/segment_table.h"
#include "exec/spill/spilled_sort.h"
#include "exec/stopwatch.h"
#include "exec/weight.h"
#include "exec/window/window.h"
#include "plan/build.h"
#include "plan/explain.h"
#include "plan/foreign_table.h"
#include "plan/sharing.h"

namespace kote {
namespace {

class Executor {
 public:
  Executor(const Plan& plan, Run& run) : plan_(plan), run_(run) {}

  /// For the operators that stream.
  HeldRows operator()(const auto& /*op*/) const {
    return Intake(plan_, plan_.columns(), run_).hold();
  }

  HeldRows operator()(const Project& /*project*/) const {
    return Intake(plan_.input(), plan_.exprs(), run_).hold();
  }

  HeldRows operator()(const Limit& limit) const {
    Intake input(plan_.input(), plan_.columns(), run_);
    Pipeline& pipeline = input.pipeline();
    const bool is_held = !streams(plan_.input());
    const size_t most = std::min(limit.rows_spanned(), pipeline.max_rows());
    if (!is_held ||
        operator_room(run_).allows(saturated_bytes(most, 4 * row_width(plan_.columns())))) {
      if (std::optional<Columns> rows = try_collect_limited(pipeline, limit, run_))
        return std::move(*rows);
    }
    return is_held ? limited(input.hold(), limit) : spool_limited(pipeline, limit, run_);
  }

  HeldRows operator()(const Sort& sort) const {
    std::optional<Intake> input(std::in_place, plan_.input(), keys_then_columns(), run_);
    std::optional<Columns> rows = input->try_collect(kSortBytesPerRow);
    if (!rows) return sort_on_disk(input->pipeline(), sort.keys, plan_.columns(), run_);
    input.reset();
    return sort_rows(std::move(*rows), sort.keys, run_);
  }

  HeldRows operator()(const TopK& top) const {
    Pipeline pipeline(plan_.input(), keys_then_columns(), run_);
    return top_rows(pipeline, top, run_);
  }

  HeldRows operator()(const Aggregate& aggregate) const {
    const Plan whole(aggregate, plan_.inputs());
    if (const auto row = quantiles_by_passes(plan_.input(), aggregate, run_))
      return pick(plan_.columns(), whole.columns(), *row);
    return pick(plan_.columns(), whole.columns(), hold_groups(plan_.input(), aggregate, run_));
  }

  HeldRows operator()(const NumberRows& number) const {
    HeldRows rows = hold(plan_.input(), run_);
    const auto first = static_cast<int64_t>(number.first);
    if (auto* whole = std::get_if<Columns>(&rows)) {
      whole->vectors.push_back(Vector::sequence(first, whole->num_rows));
    } else {
      rows = with_row_numbers(std::get<SpilledRows>(rows), first);
    }
    return pick(plan_.columns(), Plan(number, plan_.inputs()).columns(), rows);
  }

  HeldRows operator()(const Fetch& fetch) const {
    const Plan& input = plan_.input();
    Columns rows = execute(input, run_);
    const Vector positions =
        std::get<Columns>(pick({&fetch.positions, 1}, input.columns(), rows)).vectors.front();
    for (Vector& column : fetch_columns(plan_, positions, run_))
      rows.vectors.push_back(std::move(column));
    return pick(plan_.columns(), Plan(fetch, plan_.inputs()).columns(), rows);
  }

  HeldRows operator()(const Cache& cache) const {
    // One run may reach a cache by several ways.
    std::optional<HeldRows> rows = cache.slot->find_held(cache.kept);
    if (!rows) {
      const Plan input = plan_.input().keeping(columns_of(cache.kept));
      rows = pick(cache.kept, input.columns(), hold(input, run_));
      std::visit([&](const auto& held) { cache.slot->keep(cache.kept, held); }, *rows);
    }
    return pick(plan_.columns(), cache.kept, *rows);
  }

  HeldRows operator()(const Shared& shared) const {
    const std::scoped_lock lock(shared.result->mutex);
    std::optional<HeldRows>& rows = shared.result->rows;
    if (!rows) rows = hold(*shared.source, run_);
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

OperatorFigures figures_of(const HeldRows& rows) {
  const auto* whole = std::get_if<Columns>(&rows);
  if (whole == nullptr) return {.rows = std::get<SpilledRows>(rows).rows.size()};
  OperatorFigures figures{.rows = whole->num_rows};
  for (const Vector& vector : whole->vectors) figures.bytes += vector.row_bytes();
  return figures;
}

void mark_caches_used(const Plan& plan) {
  if (const auto* cache = plan.as<Cache>()) cache->slot->mark_used();
  for (const Plan& input : plan.inputs()) mark_caches_used(input);
}

}  // namespace

Columns compute(const Plan& plan, const std::vector<ExprPtr>& values, Run& run) {
  return Intake(plan, values, run).collect();
}

HeldRows hold(const Plan& plan, Run& run) {
  const Stopwatch stopwatch(run, plan);
  HeldRows rows = std::visit(Executor(plan, run), plan.op());
  if (!streams(plan) || plan.as<Project>() != nullptr) run.add_figures(plan, figures_of(rows));
  return rows;
}

Plan held_scan(const Plan& plan, Run& run) { return scan_held(plan.columns(), hold(plan, run)); }

Columns execute(const Plan& plan, Run& run) {
  HeldRows rows = hold(plan, run);
  if (auto* whole = std::get_if<Columns>(&rows)) return std::move(*whole);
  return compute(scan_held(plan.columns(), rows), plan.columns(), run);
}

Plan prepare_query(const Plan& plan, Run& run) {
  const Plan optimized = optimize(with_kept_values(plan, run), run.settings().disabled);
  if (!plan.columns().empty()) mark_caches_used(plan);
  Plan answered = with_foreign_answers(optimized, true);
  run.progress().expect(guess_rows(answered).scanned);
  return answered;
}

Columns run_query(const Plan& plan, Run& run, const TextSink& take_text) {
  const Plan optimized = prepare_query(plan, run);
  if (!take_text) return compute(optimized.input(), optimized.exprs(), run);
  run.expect_answer(optimized);
  if (optimized.input().as<Window>() != nullptr) return return_window(optimized, run, take_text);
  return Intake(optimized.input(), optimized.exprs(), run).collect_answer(take_text);
}

std::string explain_query(const Plan& plan, Run& run) {
  const Plan optimized =
      with_foreign_answers(optimize(plan, run.settings().disabled), run.is_measured());
  if (!run.is_measured()) return explain(optimized);
  hold(optimized, run);
  return explain(optimized, [&](const Plan& node) {
    const auto [rows, bytes, time] = run.figures_of(node);
    return join_text("  (", rows, " rows, ", std::fixed, std::setprecision(2),
                     std::chrono::duration<double, std::milli>(time).count(), " ms, ", bytes,
                     " bytes)");
  });
}

}  // namespace kote
