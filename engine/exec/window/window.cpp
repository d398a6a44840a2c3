#include "exec/window/window.h"

#include <algorithm>

#include "exec/execute.h"
#include "exec/stopwatch.h"
#include "exec/window/functions.h"
#include "plan/build.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

/// The rows of a Window, and its calls' results.
struct WindowResults {
  NumberedRows rows;
  std::unordered_map<ColumnId, Vector> vectors;
};

NumberedRows scanned(const Plan& plan) {
  const Scan& scan = *plan.as<Scan>();
  const ExprPtr first =
      literal(Vector::constant(kInt64Type, static_cast<int64_t>(scan.rows.begin)));
  return {plan, scan.rows.begin == 0 ? scan.row_number : call("sub", {scan.row_number, first}),
          scan.rows.size()};
}

NumberedRows with_results(const Window& node, const WindowResults& results) {
  NumberedRows rows = results.rows;
  Project project;
  for (const ExprPtr& column : rows.plan.columns()) project.definitions.push_back({column, column});
  for (const WindowCall& each : node.calls) {
    const Vector& result = results.vectors.at(each.column->column);
    project.definitions.push_back({each.column, rows.column_of(result, each.column->name)});
  }
  rows.plan = rows.plan.then(std::move(project));
  return rows;
}

Vector compute_in_order(const WindowCall& call, const Partitions& partitions,
                        const NumberedRows& rows, Run& run) {
  const WindowFamily family = window_family(call.function);
  if (family == WindowFamily::kAggregate) return count_distinct(call, partitions, rows, run);
  if (family == WindowFamily::kRowNumber) return number_within(call, partitions, run);
  std::vector<ExprPtr> arguments = call.arguments;
  if (call.function == "shift") arguments.pop_back();
  std::vector<Vector> values = compute(rows.plan, arguments, run).vectors;
  if (family == WindowFamily::kRank) return rank_within(call, partitions, values.front(), run);
  if (family == WindowFamily::kNeighbour) return neighbours(call, partitions, values.front(), run);
  for (Vector& value : values) value = flatten(value);
  if (family == WindowFamily::kRunning) return running(call, partitions, std::move(values[0]), run);
  if (family == WindowFamily::kMoving) return moving(call, partitions, values, run);
  return may_lead(call, partitions, values.front(), run);
}

NumberedRows numbered_rows(const Plan& plan, Run& run);

/// Results are kept for later runs, unless they are `returned`.
WindowResults compute_window(const Plan& plan, const ColumnSet& returned, Run& run) {
  const Stopwatch stopwatch(run, plan);
  const Window& node = *plan.as<Window>();
  WindowResults results{numbered_rows(plan.input(), run), {}};
  const NumberedRows& rows = results.rows;
  std::vector<AggregateCall> aggregates;
  std::vector<const WindowCall*> pending;
  for (const WindowCall& each : node.calls) {
    if (rows.size == 0) {
      results.vectors[each.column->column] = Vector::allocate(each.column->type, 0);
    } else if (const std::optional<Columns> kept = each.slot->find({&each.column, 1})) {
      results.vectors[each.column->column] = kept->vectors.front();
    } else {
      pending.push_back(&each);
      if (window_family(each.function) == WindowFamily::kAggregate &&
          each.function != "count_distinct") {
        aggregates.push_back({each.column, each.function, each.arguments, each.parameter});
      }
    }
  }
  run.add_figures(plan, {.rows = rows.size});
  if (pending.empty()) return results;

  const auto [partitions, totals] = partition_rows(rows, node.keys, aggregates, run);
  for (size_t i = 0; i < totals.size(); ++i)
    results.vectors[aggregates[i].column->column] = partitions.spread(totals[i]);
  for (const WindowCall* each : pending) {
    const auto [place, is_new] = results.vectors.try_emplace(each->column->column);
    Vector& result = place->second;
    if (is_new) result = compute_in_order(*each, partitions, rows, run);
    if (!returned.contains(each->column->column) || !result.is_flat())
      each->slot->keep({&each->column, 1}, {rows.size, {result}});
  }
  return results;
}

/// A scan is cheap to read again. Other rows are computed once, here.
NumberedRows numbered_rows(const Plan& plan, Run& run) {
  if (const auto* node = plan.as<Window>())
    return with_results(*node, compute_window(plan, {}, run));
  if (plan.as<Scan>() != nullptr && plan.row_count()) return scanned(plan);
  return scanned(scan(plan.columns(), execute(plan, run)));
}

}  // namespace

Plan stream_window(const Plan& plan, Run& run) { return numbered_rows(plan, run).plan; }

Columns return_window(const Plan& root, Run& run, const TextSink& take_text) {
  const std::vector<ExprPtr> values = root.exprs();
  ColumnSet returned;
  for (const ExprPtr& value : values) {
    if (value->is_column() && !value->type.is_string()) returned.insert(value->column);
  }
  const WindowResults results = compute_window(root.input(), returned, run);
  Columns columns{results.rows.size, std::vector<Vector>(values.size())};
  std::vector<ExprPtr> streamed;
  std::vector<size_t> places;
  for (size_t i = 0; i < values.size(); ++i) {
    const ColumnId column = values[i]->column;
    if (returned.contains(column) && results.vectors.contains(column)) {
      columns.vectors[i] = results.vectors.at(column);
    } else {
      streamed.push_back(values[i]);
      places.push_back(i);
    }
  }
  const TextSink renumbered = [&](size_t output, size_t morsel, std::span<const Vector> parts) {
    take_text(places[output], morsel, parts);
  };
  Pipeline pipeline(with_results(*root.input().as<Window>(), results).plan, streamed, run);
  Columns others = collect(pipeline, run, take_text ? renumbered : TextSink());
  for (size_t i = 0; i < places.size(); ++i)
    columns.vectors[places[i]] = std::move(others.vectors[i]);
  return columns;
}

}  // namespace kote
