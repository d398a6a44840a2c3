#include "plan/build.h"

#include <algorithm>

#include "plan/aggregate_functions.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

ExprPtr new_row_number() { return new_column("#row", kInt64Type); }

ExprPtr add_call(Aggregate& node, AggregateCall call) {
  return node.calls.emplace_back(bind_aggregate(std::move(call))).column;
}

/// The keys, then the count. Grouping by the value too, and then counting, is as parallel as any
/// other aggregation however the values are spread over the groups.
Plan count_distinct(const Plan& input, std::span<const ExprPtr> keys, const ExprPtr& value,
                    bool keep_order) {
  std::vector<ExprPtr> finer(keys.begin(), keys.end());
  finer.push_back(value);
  const Plan pairs = aggregate(input, finer, {}, keep_order && !keys.empty());
  const std::span columns(pairs.columns());
  return aggregate(pairs, columns.first(keys.size()), {{{}, "count", {columns.back()}}},
                   keep_order);
}

/// Adds the other columns of each of `parts` to `left`. All start with the same groups' keys.
Plan side_by_side(Plan left, size_t num_keys, std::span<const Plan> parts) {
  // Many parts are first joined among themselves, so that the plan stays shallow.
  constexpr size_t kMostInLine = 16;
  const size_t step = (parts.size() + kMostInLine - 1) / kMostInLine;
  for (size_t first = 0; first < parts.size(); first += step) {
    const std::span some = parts.subspan(first, std::min(step, parts.size() - first));
    const Plan right = side_by_side(some.front(), num_keys, some.subspan(1));
    const std::span left_keys = std::span(left.columns()).first(num_keys);
    const std::span right_keys = std::span(right.columns()).first(num_keys);
    left = join(left, right, std::span(right.columns()).subspan(num_keys),
                {.kind = JoinKind::kFirst,
                 .left_keys = {left_keys.begin(), left_keys.end()},
                 .right_keys = {right_keys.begin(), right_keys.end()}});
  }
  return left;
}

}  // namespace

ExprPtr mean_of(const ExprPtr& value, const std::function<ExprPtr(AggregateCall)>& add) {
  const bool could_wrap = value->type.is_integer() && value->type.width() == 8;
  const ExprPtr addend = could_wrap ? cast(value, kDoubleType.with(Missing::kMask)) : value;
  const ExprPtr sum = add({{}, "sum", {addend}});
  const ExprPtr count = add({{}, "count", {value}});
  return call("div", {cast(sum, kDoubleType), cast(count, kDoubleType)});
}

Plan scan(TablePtr table) {
  std::vector<TableColumn> columns;
  for (const auto& [name, type] : table->fields()) {
    columns.push_back({new_column(name, type), columns.size()});
  }
  const RowRange rows{0, table->num_rows()};
  return Plan(Scan{std::move(table), std::move(columns), new_row_number(), rows});
}

Plan scan(std::span<const ExprPtr> columns, Columns rows) {
  Scan node{{}, {}, new_row_number(), {0, rows.num_rows}};
  std::vector<Field> fields;
  for (const ExprPtr& column : columns) {
    node.columns.push_back({column, fields.size()});
    fields.push_back({column->name, column->type});
  }
  node.table = memory_table(std::move(fields), std::move(rows));
  return Plan(std::move(node));
}

Plan scan_held(std::span<const ExprPtr> columns, HeldRows rows) {
  if (auto* whole = std::get_if<Columns>(&rows)) return scan(columns, std::move(*whole));
  auto& spilled = std::get<SpilledRows>(rows);
  Scan node{std::move(spilled.table), {}, new_row_number(), spilled.rows};
  for (size_t i = 0; i < columns.size(); ++i)
    node.columns.push_back({columns[i], spilled.fields[i]});
  return Plan(std::move(node));
}

Plan project(const Plan& input, std::span<const ExprPtr> values,
             std::span<const std::string> names) {
  Project node;
  for (size_t i = 0; i < values.size(); ++i) {
    const bool is_named = i < names.size() && !names[i].empty();
    node.definitions.push_back(
        {new_column(is_named ? names[i] : short_name(values[i]), values[i]->type), values[i]});
  }
  return input.then(std::move(node));
}

Plan aggregate(const Plan& input, std::span<const ExprPtr> keys, std::vector<AggregateCall> calls,
               bool keep_order) {
  const auto only_argument = [](const AggregateCall& call) {
    if (call.arguments.size() != 1) fail(call.function, " takes one argument");
    return call.arguments.front();
  };
  if (calls.size() == 1 && calls.front().function == "count_distinct") {
    return count_distinct(input, keys, only_argument(calls.front()), keep_order);
  }
  Aggregate node{{}, {}, keep_order};
  std::vector<ExprPtr> key_columns;
  for (const ExprPtr& key : keys) {
    if (key->type.kind == Kind::kFloat16) fail("cannot group by float16");
    key_columns.push_back(new_column(short_name(key), key->type));
    node.keys.push_back({key_columns.back(), key});
  }
  std::vector<ExprPtr> results = key_columns;
  std::vector<std::string> names(keys.size() + calls.size());
  for (const AggregateCall& each : calls) {
    if (each.function == "mean") {
      names[results.size()] = "mean_" + short_name(only_argument(each));
      results.push_back(mean_of(only_argument(each), std::bind_front(add_call, std::ref(node))));
    } else {
      results.push_back(each.function == "count_distinct" ? nullptr : add_call(node, each));
    }
  }
  std::vector<Plan> counts;
  for (const AggregateCall& each : calls) {
    if (each.function == "count_distinct")
      counts.push_back(count_distinct(input, keys, only_argument(each), false));
  }
  const Plan grouped = side_by_side(input.then(std::move(node)), keys.size(), counts);
  auto next_count = grouped.columns().end() - std::ssize(counts);
  for (ExprPtr& result : results) {
    if (!result) result = *next_count++;
  }
  return results == grouped.columns() ? grouped : project(grouped, results, names);
}

Plan join(const Plan& left, const Plan& right, std::span<const ExprPtr> right_values,
          Join condition) {
  const auto has_same_type = [](const ExprPtr& a, const ExprPtr& b) {
    return a->type == b->type && a->type.kind != Kind::kFloat16;
  };
  if (!std::ranges::equal(condition.left_keys, condition.right_keys, has_same_type)) {
    fail("a join needs keys of the same types on both sides");
  }
  if (condition.as_of && condition.kind != JoinKind::kFirst)
    fail("an as-of join is of the kind 'first'");
  if (condition.as_of &&
      (condition.left_keys.empty() || condition.left_keys.back()->type.is_string())) {
    fail("the last key of an as-of join must be a number or a time");
  }
  std::vector<ExprPtr> values(right_values.begin(), right_values.end());
  values.insert(values.end(), condition.right_keys.begin(), condition.right_keys.end());
  const Plan renamed = project(right, values, {});
  const std::vector<ExprPtr>& columns = renamed.columns();
  condition.right_keys.assign(columns.begin() + std::ssize(right_values), columns.end());
  if (!condition.only_filters())
    condition.right_columns.assign(columns.begin(), columns.begin() + std::ssize(right_values));
  if (condition.residual) {
    if (condition.residual->type != kBoolType) fail("a join's residual must be a condition");
    std::unordered_map<ExprPtr, ExprPtr> renaming;
    for (size_t i = 0; i < right_values.size(); ++i) renaming[right_values[i]] = columns[i];
    condition.residual = Rewriter::replacing(std::move(renaming))(condition.residual);
  }
  return Plan(std::move(condition), {left, renamed});
}

Plan concat(std::span<const Plan> inputs, std::span<const std::vector<ExprPtr>> values) {
  if (inputs.empty() || inputs.size() != values.size())
    fail("concat needs values for each of its plans");
  Concat node;
  for (const ExprPtr& value : values.front())
    node.columns.push_back(new_column(short_name(value), value->type));
  std::vector<Plan> aligned;
  for (size_t n = 0; n < inputs.size(); ++n) {
    if (types_of(values[n]) != types_of(node.columns))
      fail("concat needs the same types from each plan");
    Project project;
    for (size_t i = 0; i < values[n].size(); ++i)
      project.definitions.push_back({node.columns[i], values[n][i]});
    aligned.push_back(inputs[n].then(std::move(project)));
  }
  return Plan(std::move(node), std::move(aligned));
}

Plan window(const Plan& input, std::vector<ExprPtr> keys, std::vector<WindowCall> calls) {
  for (const ExprPtr& key : keys) {
    if (key->type.kind == Kind::kFloat16) fail("cannot group by float16");
  }
  for (WindowCall& each : calls) each = bind_window_call(std::move(each));
  return input.then(Window{std::move(keys), std::move(calls)});
}

Plan without_extension(const Plan& plan, ColumnId column) {
  if (plan.as<Window>() == nullptr && plan.as<NumberRows>() == nullptr) return plan;
  const auto added = std::span(plan.columns()).subspan(plan.input().columns().size());
  if (std::ranges::find(added, column, &Expr::column) != added.end()) return plan.input();
  return plan.with_inputs({without_extension(plan.input(), column)});
}

}  // namespace kote
