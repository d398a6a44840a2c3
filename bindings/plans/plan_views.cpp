// Plans and expressions taken apart, read-only, for Python to write as SQL.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "expr/kernels/membership.h"
#include "expr/kernels/position.h"
#include "plan/rules/rules.h"
#include "sources/foreign_tables.h"

namespace kote::python {
namespace {

nb::list pairs_of(const std::vector<Definition>& definitions) {
  nb::list pairs;
  for (const auto& [column, value] : definitions)
    pairs.append(nb::make_tuple(column->column, ExprHandle{value}));
  return pairs;
}

nb::object bound_view(const FrameBound& bound) {
  if (bound.unit == FrameBound::Unit::kUnbounded) return nb::none();
  return nb::make_tuple(bound.unit == FrameBound::Unit::kRows ? "rows" : "range", bound.offset);
}

/// The operator's name, then its fields.
struct OperatorView {
  nb::tuple operator()(const Scan& scan) const {
    nb::list columns;
    for (const auto& [column, field] : scan.columns)
      columns.append(nb::make_tuple(ExprHandle{column}, field));
    return nb::make_tuple("scan", scan.table->describe(), foreign_source_of(*scan.table), columns,
                          scan.row_number->column, scan.table->num_rows());
  }
  nb::tuple operator()(const Filter& filter) const {
    return nb::make_tuple("filter", wrap(filter.terms));
  }
  nb::tuple operator()(const Project& project) const {
    return nb::make_tuple("project", pairs_of(project.definitions));
  }
  nb::tuple operator()(const Limit& limit) const {
    const auto count = limit.count == kAllRows ? std::nullopt : std::optional(limit.count);
    return nb::make_tuple("limit", count, limit.offset, limit.from_end);
  }
  nb::tuple operator()(const Sort& sort) const {
    nb::list keys;
    for (const auto& [value, order] : sort.keys)
      keys.append(nb::make_tuple(ExprHandle{value}, order.descending, order.missing_first));
    return nb::make_tuple("sort", keys);
  }
  nb::tuple operator()(const Aggregate& aggregate) const {
    nb::list calls;
    for (const AggregateCall& each : aggregate.calls) {
      calls.append(nb::make_tuple(ExprHandle{each.column}, each.function, wrap(each.arguments),
                                  each.parameter));
    }
    return nb::make_tuple("aggregate", pairs_of(aggregate.keys), calls, aggregate.keep_order);
  }
  nb::tuple operator()(const NumberRows& number) const {
    return nb::make_tuple("number_rows", number.column->column, number.first);
  }
  nb::tuple operator()(const Window& window) const {
    nb::list calls;
    for (const WindowCall& each : window.calls) {
      calls.append(nb::make_tuple(ExprHandle{each.column}, each.function, wrap(each.arguments),
                                  each.parameter, each.order.descending, each.order.missing_first,
                                  bound_view(each.frame.first), bound_view(each.frame.last),
                                  each.frame.min_count));
    }
    return nb::make_tuple("window", wrap(window.keys), calls);
  }
  nb::tuple operator()(const Join& join) const {
    if (join.as_of) return nb::make_tuple("as-of join");

    const auto residual = join.residual ? std::optional(ExprHandle{join.residual}) : std::nullopt;
    return nb::make_tuple("join", kJoinKindNames.at(static_cast<size_t>(join.kind)),
                          wrap(join.left_keys), wrap(join.right_keys), residual,
                          join.matches_missing);
  }
  nb::tuple operator()(const Concat& concat) const {
    return nb::make_tuple("concat", wrap(concat.columns));
  }
  nb::tuple operator()(const Shared& shared) const {
    return nb::make_tuple("shared", *shared.source);
  }
  nb::tuple operator()(const Cache& /*cache*/) const { return nb::make_tuple("cache"); }
  nb::tuple operator()(const Unnest& /*unnest*/) const { return nb::make_tuple("unnest"); }
  nb::tuple operator()(const TopK& /*top*/) const { return nb::make_tuple("top-k"); }
  nb::tuple operator()(const Fetch& /*fetch*/) const { return nb::make_tuple("fetch"); }
};

nb::object candidates_of(const Function& function) {
  const auto* position = function.kernel.target<PositionKernel>();
  if (position != nullptr && position->candidates)
    return nb::cast(ArrayHandle::of(*position->candidates, ""));
  const auto* membership = function.bounds.target<MembershipBounds>();
  if (membership == nullptr || !membership->candidates) return nb::none();
  nb::list values;
  for (const Bound& bound : *membership->candidates) {
    std::visit(Overloaded{[&](const std::string& text) { values.append(to_bytes(text)); },
                          [&](auto number) { values.append(number); }},
               bound);
  }
  return values;
}

nb::tuple view_of_expr(const ExprHandle& handle) {
  const Expr& expr = *handle.expr;
  const std::vector<ExprHandle> arguments = wrap(expr.arguments);
  // NOLINTNEXTLINE(*-reinterpret-cast): only compared.
  const auto identity = reinterpret_cast<uintptr_t>(&expr);
  if (expr.is_column())
    return nb::make_tuple("column", expr.name, arguments, expr.column, nb::none());
  if (expr.is_literal()) return nb::make_tuple("literal", "", arguments, identity, nb::none());
  if (expr.is_lookup()) {
    return nb::make_tuple("lookup", expr.name, arguments, identity,
                          ArrayHandle{expr.array, expr.name});
  }
  const std::string& name = expr.function->name;
  return nb::make_tuple("call", to_bytes(name).attr("decode")("utf-8", "replace"), arguments,
                        identity, candidates_of(*expr.function));
}

}  // namespace

void bind_plan_views(nb::module_& module) {
  module.def("view_of_expr", &view_of_expr);
  module.def("view_of_plan", [](const Plan& plan) {
    return nb::make_tuple(std::visit(OperatorView{}, plan.op()), plan.inputs());
  });
  module.def("without_unused_columns", &prune_columns);
}

}  // namespace kote::python
