#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "plan/build.h"

namespace kote::python {
namespace {

using Exprs = std::vector<ExprHandle>;

Plan checked(Plan plan) {
  if (plan.depth() > kMaxDepth) fail("a plan is more than ", kMaxDepth, " steps deep");
  return plan;
}

Exprs columns(const Plan& plan) {
  Exprs handles;
  for (const ExprPtr& column : plan.columns()) handles.push_back({column});
  return handles;
}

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

std::pair<Plan, ExprHandle> number_rows(const Plan& plan) {
  const ExprPtr position = new_column("#position", kInt64Type);
  return {checked(plan.then(NumberRows{position})), {position}};
}

}  // namespace

void bind_plans(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Plan>(module, "Plan")
      .def_static(
          "scan", [](const TableHandle& handle) { return scan(handle.table); }, "table"_a)
      .def_prop_ro("columns", &columns)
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
      .def("aggregate", &aggregate_by, "keys"_a, "aggregates"_a, nb::kw_only(),
           "keep_order"_a = false)
      .def("cache", [](const Plan& plan) {
        return checked(plan.then(Cache{std::make_shared<CacheSlot>(), plan.columns()}));
      });
}

}  // namespace kote::python
