#include "exec/window/window.h"

#include <algorithm>

#include "exec/execute.h"
#include "exec/frames/frames.h"
#include "exec/sort/sort.h"
#include "exec/spill/by_partition.h"
#include "exec/stopwatch.h"
#include "exec/weight.h"
#include "exec/window/functions.h"
#include "plan/aggregate_functions.h"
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

/// The whole of `value`, if it lies in memory as it is. Its owner may write to that memory later,
/// so no result may share it.
std::optional<Vector> borrow(const ExprPtr& value, const NumberedRows& rows) {
  const bool is_in_place = value->is_lookup() && rows.position->is_column() &&
                           value->arguments.front()->column == rows.position->column;
  if (!is_in_place || value->type.is_string() || value->array->size() < rows.size)
    return std::nullopt;
  return value->array->slice(0, rows.size);
}

Vector compute_in_order(const WindowCall& call, const Partitions& partitions,
                        const NumberedRows& rows, Run& run) {
  const WindowFamily family = window_family(call.function);
  if (family == WindowFamily::kAggregate) return count_distinct(call, partitions, rows, run);
  if (family == WindowFamily::kRowNumber) return number_within(call, partitions, run);
  if (family == WindowFamily::kPositional)
    return over_sorted_rows(call, compute(rows.plan, call.arguments, run).vectors, run);
  if (call.function.starts_with("smooth_")) {
    const std::optional<Vector> borrowed = borrow(call.arguments.front(), rows);
    const Vector input =
        borrowed ? *borrowed : compute(rows.plan, {call.arguments.front()}, run).vectors[0];
    return smoothed(call, partitions, flatten(input), run);
  }
  std::vector<Vector> values;
  for (size_t i = 0; i < (call.function == "shift" ? 1 : call.arguments.size()); ++i) {
    // A running result takes the place of its argument, so it needs a copy.
    const std::optional<Vector> borrowed =
        family == WindowFamily::kRunning ? std::nullopt : borrow(call.arguments[i], rows);
    values.push_back(borrowed ? *borrowed
                              : compute(rows.plan, {call.arguments[i]}, run).vectors[0]);
  }
  if (family == WindowFamily::kRank) return rank_within(call, partitions, values.front(), run);
  if (family == WindowFamily::kNeighbour) return neighbours(call, partitions, values.front(), run);
  for (Vector& value : values) value = flatten(value);
  if (family == WindowFamily::kRunning) return running(call, partitions, std::move(values[0]), run);
  if (family == WindowFamily::kMoving) return moving(call, partitions, values, run);
  return may_lead(call, partitions, values.front(), run);
}

/// The aggregates that are computed while the rows are put into partitions.
struct PartitionTotals {
  std::vector<AggregateCall> aggregates;
  /// For each call that they serve: its column, and its value over theirs.
  std::vector<Definition> results;

  void add_if_served(const WindowCall& call) {
    if (call.function == "mean") {
      results.push_back({call.column, mean_of(call.arguments.front(), [&](AggregateCall part) {
                           return aggregates.emplace_back(bind_aggregate(std::move(part))).column;
                         })});
    } else if (window_family(call.function) == WindowFamily::kAggregate &&
               call.function != "count_distinct") {
      aggregates.push_back({call.column, call.function, call.arguments, call.parameter});
      results.push_back({call.column, call.column});
    }
  }

  /// A vector for each of `results`.
  std::vector<Vector> evaluate(const Columns& totals, Run& run) const {
    if (results.empty()) return {};
    std::vector<ExprPtr> values;
    values.reserve(results.size());
    for (const Definition& each : results) values.push_back(each.value);
    std::vector<ExprPtr> columns;
    columns.reserve(aggregates.size());
    for (const AggregateCall& each : aggregates) columns.push_back(each.column);
    return compute(scan(columns, totals), values, run).vectors;
  }
};

/// About what the calls that are not kept take for each row, and 0 if there are none.
size_t work_per_row(const Window& node) {
  size_t bytes = 0;
  for (const WindowCall& each : node.calls) {
    if (each.slot && each.slot->is_filled()) continue;
    const WindowFamily family = window_family(each.function);
    const bool sorts = family == WindowFamily::kRank || family == WindowFamily::kMoving;
    bytes += row_width(each.arguments) + each.column->type.width() + (sorts ? kSortBytesPerRow : 0);
  }
  // Every row may be a partition of its own.
  return bytes == 0 ? 0 : bytes + sizeof(uint32_t) + (2 * row_width(node.keys));
}

/// The rows of `plan`, a Window over `input`, if it has no room and can be divided on disk.
std::optional<Plan> spilled_window(const Plan& plan, const NumberedRows& input, Run& run) {
  const Window& node = *plan.as<Window>();
  const auto is_positional = [](const WindowCall& each) {
    return window_family(each.function) == WindowFamily::kPositional;
  };
  if (node.keys.empty() || std::ranges::any_of(node.calls, is_positional)) return std::nullopt;
  const size_t work = work_per_row(node);
  if (operator_room(run).allows(saturated_bytes(input.size, work))) return std::nullopt;
  const Stopwatch stopwatch(run, plan);
  run.add_figures(plan, {.rows = input.size});
  Pipeline pipeline(input.plan, plan.input().columns(), run);
  return scan_held(plan.columns(), window_on_disk(plan, pipeline, work, run));
}

/// Results are kept for later runs, unless they are `returned`.
WindowResults compute_window(const Plan& plan, NumberedRows input, const ColumnSet& returned,
                             Run& run) {
  const Stopwatch stopwatch(run, plan);
  const Window& node = *plan.as<Window>();
  WindowResults results{std::move(input), {}};
  const NumberedRows& rows = results.rows;
  PartitionTotals totals;
  std::vector<const WindowCall*> pending;
  for (const WindowCall& each : node.calls) {
    if (rows.size == 0) {
      results.vectors[each.column->column] = Vector::allocate(each.column->type, 0);
    } else if (const std::optional<Columns> kept =
                   each.slot ? each.slot->find({&each.column, 1}) : std::nullopt) {
      results.vectors[each.column->column] = kept->vectors.front();
    } else {
      pending.push_back(&each);
      totals.add_if_served(each);
    }
  }
  run.add_figures(plan, {.rows = rows.size});
  if (pending.empty()) return results;

  const auto [partitions, vectors] = partition_rows(rows, node.keys, totals.aggregates, run);
  const std::vector<Vector> served = totals.evaluate({partitions.count(), vectors}, run);
  for (size_t i = 0; i < served.size(); ++i)
    results.vectors[totals.results[i].column->column] = partitions.spread(served[i]);
  for (const WindowCall* each : pending) {
    const auto [place, is_new] = results.vectors.try_emplace(each->column->column);
    Vector& result = place->second;
    if (is_new) result = compute_in_order(*each, partitions, rows, run);
    if (each->slot && (!returned.contains(each->column->column) || !result.is_flat()))
      each->slot->keep({&each->column, 1}, {rows.size, {result}});
  }
  return results;
}

/// A scan is cheap to read again. Other rows are computed once, here.
NumberedRows numbered_rows(const Plan& plan, Run& run) {
  if (const auto* node = plan.as<Window>()) {
    NumberedRows input = numbered_rows(plan.input(), run);
    if (const std::optional<Plan> spilled = spilled_window(plan, input, run))
      return scanned(*spilled);
    return with_results(*node, compute_window(plan, std::move(input), {}, run));
  }
  if (plan.as<Scan>() != nullptr && plan.row_count()) return scanned(plan);
  return scanned(held_scan(plan, run));
}

}  // namespace

Plan stream_window(const Plan& plan, Run& run) { return numbered_rows(plan, run).plan; }

Plan window_in_memory(const Plan& plan, Run& run) {
  const WindowResults results = compute_window(plan, numbered_rows(plan.input(), run), {}, run);
  return with_results(*plan.as<Window>(), results).plan;
}

Columns return_window(const Plan& root, Run& run, const TextSink& take_text) {
  const std::vector<ExprPtr> values = root.exprs();
  NumberedRows input = numbered_rows(root.input().input(), run);
  if (const std::optional<Plan> spilled = spilled_window(root.input(), input, run))
    return Intake(*spilled, values, run).collect_answer(take_text);
  ColumnSet returned;
  for (const ExprPtr& value : values) {
    if (value->is_column() && !value->type.is_string()) returned.insert(value->column);
  }
  const WindowResults results = compute_window(root.input(), std::move(input), returned, run);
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
  Columns others = collect_answer(pipeline, renumbered, run);
  for (size_t i = 0; i < places.size(); ++i)
    columns.vectors[places[i]] = std::move(others.vectors[i]);
  return columns;
}

}  // namespace kote
