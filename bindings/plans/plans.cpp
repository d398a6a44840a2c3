#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "plan/build.h"
#include "plan/sharing.h"

namespace kote::python {
namespace {

using Exprs = std::vector<ExprHandle>;

Plan filter(const Plan& plan, const ExprHandle& predicate) {
  if (predicate.expr->type != kBoolType) fail("cannot filter by ", predicate.expr->type);
  return checked(plan.then(Filter{{predicate.expr}}));
}

Plan sort(const Plan& plan, const std::vector<std::tuple<ExprHandle, bool, bool>>& keys) {
  Sort node;
  for (const auto& [value, descending, missing_first] : keys) {
    if (value.expr->type.kind == Kind::kFloat16) fail("cannot sort by float16");
    node.keys.push_back({value.expr, {descending, missing_first}});
  }
  return keys.empty() ? plan : checked(plan.then(std::move(node)));
}

Plan aggregate_by(const Plan& plan, const Exprs& keys,
                  const std::vector<std::tuple<std::string, Exprs, double>>& aggregates,
                  bool keep_order) {
  std::vector<AggregateCall> calls;
  calls.reserve(aggregates.size());
  for (const auto& [function, arguments, parameter] : aggregates) {
    calls.push_back({{}, function, unwrap(arguments), parameter});
  }
  return checked(aggregate(plan, unwrap(keys), std::move(calls), keep_order));
}

std::pair<Plan, Exprs> join_with(const Plan& left, const Plan& right, std::string_view kind,
                                 const Exprs& left_keys, const Exprs& right_keys,
                                 const Exprs& right_values,
                                 const std::optional<ExprHandle>& residual, bool matches_missing,
                                 const std::optional<std::pair<std::string, bool>>& as_of,
                                 bool any_order) {
  Join condition{.kind = choice<JoinKind>(kind, kJoinKindNames),
                 .left_keys = unwrap(left_keys),
                 .right_keys = unwrap(right_keys),
                 .residual = residual ? residual->expr : nullptr,
                 .matches_missing = matches_missing,
                 .any_order = any_order};
  if (as_of) {
    condition.as_of = {choice<AsOf::Direction>(as_of->first, {"backward", "forward", "nearest"}),
                       as_of->second};
  }
  const Plan joined = checked(join(left, right, unwrap(right_values), std::move(condition)));
  return {joined, wrap(joined.as<Join>()->right_columns)};
}

Plan concat_plans(const std::vector<std::pair<Plan, Exprs>>& parts) {
  std::vector<Plan> inputs;
  std::vector<std::vector<ExprPtr>> values;
  for (const auto& [plan, exprs] : parts) {
    inputs.push_back(plan);
    values.push_back(unwrap(exprs));
  }
  return checked(concat(inputs, values));
}

std::tuple<Plan, Exprs, ExprHandle> unnest_lists(const Plan& plan, const Exprs& lists,
                                                 const std::vector<Type>& types) {
  if (lists.empty() || lists.size() != types.size()) fail("unnest needs a type for each list");
  Unnest node{{}, new_column("#position", kInt64Type)};
  Exprs elements;
  for (const ExprHandle& list : lists) {
    if (!list.expr->type.is_string()) fail("cannot unnest ", list.expr->type);
    elements.push_back({new_column("element", types[elements.size()])});
    node.lists.push_back({elements.back().expr, list.expr});
  }
  return {checked(plan.then(node)), elements, {node.position}};
}

std::pair<Plan, ExprHandle> number_rows(const Plan& plan) {
  const ExprPtr position = new_column("#position", kInt64Type);
  return {checked(plan.then(NumberRows{position})), {position}};
}

}  // namespace

void bind_plans(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Plan> plans(module, "Plan");
  bind_windows(module, plans);
  plans.def_static(
           "scan", [](const TableHandle& handle) { return scan(handle.table); }, "table"_a)
      .def_static("concat", &concat_plans, "parts"_a)
      .def_prop_ro("columns", [](const Plan& plan) { return wrap(plan.columns()); })
      .def_prop_ro("size", &Plan::size)
      .def_prop_ro("row_count", &Plan::row_count)
      .def_prop_ro("depth", &Plan::depth)
      .def("filter", &filter, "predicate"_a)
      .def(
          "project",
          [](const Plan& plan, const Exprs& values, const std::vector<std::string>& names) {
            return checked(project(plan, unwrap(values), names));
          },
          "values"_a, "names"_a)
      .def("sort", &sort, "keys"_a)
      .def(
          "limit",
          [](const Plan& plan, std::optional<size_t> count, size_t offset) {
            return checked(plan.then(Limit{count.value_or(kAllRows), offset}));
          },
          "count"_a.none(), "offset"_a = 0)
      .def(
          "tail",
          [](const Plan& plan, size_t count) { return checked(plan.then(Limit{count, 0, true})); },
          "count"_a)
      .def("number_rows", &number_rows)
      .def("unnest", &unnest_lists, "lists"_a, "types"_a)
      .def("shared", [](const Plan& plan) { return checked(shared(plan)); })
      .def("join", &join_with, "right"_a, "kind"_a, "left_keys"_a, "right_keys"_a, "right_values"_a,
           nb::kw_only(), "residual"_a = nb::none(), "matches_missing"_a = true,
           "as_of"_a = nb::none(), "any_order"_a = false)
      .def("aggregate", &aggregate_by, "keys"_a, "aggregates"_a, nb::kw_only(),
           "keep_order"_a = false)
      .def(
          "cache",
          [](const Plan& plan, bool whole) {
            return checked(plan.then(Cache{std::make_shared<CacheSlot>(whole), plan.columns()}));
          },
          nb::kw_only(), "whole"_a = false);
}

}  // namespace kote::python
