// Short cuts whose answers stay in the engine's memory.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "column/joined_array.h"
#include "column/missing.h"
#include "exec/collect_integers.h"
#include "exec/execute.h"
#include "exec/first_rows.h"
#include "exec/kept/whole_column.h"
#include "expr/kernels/membership.h"
#include "gil.h"
#include "plan/build.h"
#include "runs/user_calls.h"

namespace kote::python {
namespace {

std::optional<ArrayHandle> array_behind(const ExprHandle& value, const ExprHandle& position,
                                        size_t size) {
  const Expr& expr = *value.expr;
  if (expr.is_literal()) {
    return ArrayHandle::of(expr.literal.slice(0, size), "constant");
  }
  const bool is_in_place =
      expr.is_lookup() && expr.array->size() == size && expr.arguments.front() == position.expr;
  return is_in_place ? std::optional(ArrayHandle{expr.array, expr.name}) : std::nullopt;
}

ArrayHandle join_arrays(const std::vector<ArrayHandle>& parts) {
  std::vector<ArrayPtr> arrays;
  arrays.reserve(parts.size());
  for (const ArrayHandle& part : parts) arrays.push_back(part.array);
  return {joined_array(arrays.at(0)->type(), arrays), parts.front().name};
}

ArrayHandle run_for_array(const Plan& plan, const ExprHandle& value, const Settings& settings) {
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  return ArrayHandle::of(whole_column(plan, value.expr, run), short_name(value.expr));
}

std::optional<std::pair<ArrayHandle, size_t>> find_duplicates(const Plan& plan,
                                                              const std::vector<ExprHandle>& keys,
                                                              std::string_view keep,
                                                              const Settings& settings) {
  const Plan query = project(plan, unwrap(keys), {});
  const auto survivor = choice<Survivor>(keep, {"first", "last", "none"});
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  const Plan optimized = prepare_query(query, run);
  const auto firsts = first_rows_if_many(optimized.input(), optimized.exprs(), run);
  if (!firsts) return std::nullopt;
  const Vector flags = duplicate_flags(*firsts, survivor);
  return std::pair(ArrayHandle::of(flags, "duplicated"),
                   count_flags(flags.data<uint8_t>(), flags.size()));
}

std::pair<std::optional<ExprHandle>, size_t> is_in_rows(const ExprHandle& value, const Plan& plan,
                                                        const ExprHandle& candidate,
                                                        const Settings& settings) {
  if (candidate.expr->type != kInt64Type) fail("the candidates must be int64");
  const Plan query = project(plan, {&candidate.expr, 1}, {});
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  const Plan optimized = prepare_query(query, run);
  Pipeline pipeline(optimized.input(), optimized.exprs(), run);
  std::optional<IntegerSet> candidates = collect_integers(pipeline);
  if (!candidates) return {std::nullopt, run.bytes_read()};
  const FunctionPtr is_in = membership_function(std::move(*candidates));
  return {checked(call(is_in, {value.expr})), run.bytes_read()};
}

}  // namespace

void bind_in_memory(nb::module_& module) {
  using namespace nb::literals;
  module.def("array_behind", &array_behind, "value"_a, "position"_a, "size"_a);
  module.def("join_arrays", &join_arrays, "parts"_a);
  module.def("run_for_array", &run_for_array, "plan"_a, "value"_a, "settings"_a);
  module.def("is_in_rows", &is_in_rows, "value"_a, "plan"_a, "candidate"_a, "settings"_a);
  module.def("find_duplicates", &find_duplicates, "plan"_a, "keys"_a, "keep"_a, "settings"_a);
}

}  // namespace kote::python
