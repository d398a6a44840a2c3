// Results that stay in the engine, to be used by later plans.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "exec/execute.h"
#include "gil.h"
#include "plan/build.h"
#include "runs/user_calls.h"

namespace kote::python {
namespace {

/// `values` in memory that its source cannot change, and that keeps nothing else alive.
Vector owned(const Vector& values) {
  if (values.is_constant()) return compact(values.slice(0, 1)).repeat(0, values.size());
  const bool is_own = values.values_buffer().is_exclusive() &&
                      (!values.mask_buffer() || values.mask_buffer().is_exclusive());
  if (values.is_flat()) return is_own && !values.type().is_string() ? values : compact(values);
  if (values.entries().size() > values.size()) return compact(values);
  return Vector::encoded(
      std::make_shared<const Vector>(compact(values.entries())), values.size(),
      is_own ? values.values_buffer() : Buffer::copy_of(values.codes(), values.row_bytes()));
}

std::pair<TableHandle, size_t> store(const Plan& plan, const std::vector<ExprHandle>& values,
                                     const Settings& settings) {
  const Plan query = project(plan, unwrap(values), {});
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  Columns rows = run_query(query, run, {});
  run.parallel_for(rows.vectors.size(),
                   [&](size_t index) { rows.vectors[index] = owned(rows.vectors[index]); });
  std::vector<Field> fields;
  for (const ExprPtr& column : query.columns()) fields.push_back({column->name, column->type});
  return {{memory_table(std::move(fields), std::move(rows))}, run.bytes_read()};
}

std::vector<ExprHandle> first_row(const Plan& plan, const std::vector<ExprHandle>& values,
                                  const Settings& settings) {
  const Plan query = project(plan.then(Limit{1}), unwrap(values), {});
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  const Columns rows = run_query(query, run, {});
  std::vector<ExprHandle> literals;
  for (size_t i = 0; rows.num_rows != 0 && i < rows.vectors.size(); ++i)
    literals.push_back({literal(compact(rows.vectors[i]).repeat(0))});
  return literals;
}

}  // namespace

void bind_held_results(nb::module_& module) {
  using namespace nb::literals;
  module.def("store", &store, "plan"_a, "values"_a, "settings"_a);
  module.def("first_row", &first_row, "plan"_a, "values"_a, "settings"_a);
}

}  // namespace kote::python
