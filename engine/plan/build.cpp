#include "plan/build.h"

namespace kote {
namespace {

ExprPtr new_row_number() { return new_column("#row", kInt64Type); }

/// What `explain` calls a value.
std::string short_name(const ExprPtr& value) {
  if (!value->name.empty()) return value->name;
  return value->calls("cast") ? short_name(value->arguments.front()) : "value";
}

std::optional<Type> result_type(const AggregateCall& call) {
  const std::string& function = call.function;
  if (function == "count_rows") return call.arguments.empty() ? kInt64Type : std::optional<Type>();
  if (call.arguments.size() != 1) return std::nullopt;
  const Type& type = call.arguments.front()->type;
  if (function == "count") return kInt64Type;
  if (type.kind == Kind::kFloat16) return std::nullopt;
  if (function == "min" || function == "max") return type;
  if (!type.is_number() && type.kind != Kind::kBool) return std::nullopt;
  if (function == "var") return kDoubleType;
  if (function != "sum") return std::nullopt;
  if (type.is_float()) return kDoubleType;
  return type.is_integer() && !type.is_signed_integer() ? Type{Kind::kUInt64} : kInt64Type;
}

ExprPtr as_double(const ExprPtr& value) {
  return cast(value, kDoubleType.with(value->type.missing));
}

ExprPtr add_call(Aggregate& node, AggregateCall call) {
  const std::optional<Type> type = result_type(call);
  if (!type) fail("no aggregate ", call.function, " takes these arguments");
  const std::string argument = call.arguments.empty() ? "" : short_name(call.arguments.front());
  call.column = new_column(join_text(call.function, argument.empty() ? "" : "_", argument), *type);
  for (ExprPtr& each : call.arguments) {
    if (*type == kDoubleType && call.function != "min" && call.function != "max")
      each = as_double(each);
  }
  return node.calls.emplace_back(std::move(call)).column;
}

/// A mean is a sum over a count, either of which another aggregate may share.
ExprPtr add_mean(Aggregate& node, const std::vector<ExprPtr>& arguments) {
  if (arguments.size() != 1) fail("mean takes one argument");
  const ExprPtr& value = arguments.front();
  const bool could_wrap = value->type.is_integer() && value->type.width() == 8;
  const ExprPtr sum = add_call(node, {{}, "sum", {could_wrap ? as_double(value) : value}});
  const ExprPtr count = add_call(node, {{}, "count", {value}});
  return call("div", {cast(sum, kDoubleType), cast(count, kDoubleType)});
}

}  // namespace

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
  Aggregate node{{}, {}, keep_order};
  std::vector<ExprPtr> results;
  std::vector<std::string> names(keys.size() + calls.size());
  for (const ExprPtr& key : keys) {
    if (key->type.kind == Kind::kFloat16) fail("cannot group by float16");
    node.keys.push_back({new_column(short_name(key), key->type), key});
    results.push_back(node.keys.back().column);
  }
  for (AggregateCall& each : calls) {
    if (each.function == "mean") {
      results.push_back(add_mean(node, each.arguments));
      names[results.size() - 1] = "mean_" + short_name(each.arguments.front());
    } else {
      results.push_back(add_call(node, std::move(each)));
    }
  }
  const Plan grouped = input.then(std::move(node));
  return results == grouped.columns() ? grouped : project(grouped, results, names);
}

}  // namespace kote
