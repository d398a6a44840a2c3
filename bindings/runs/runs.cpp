#include "runs/runs.h"

#include <arrow/c/abi.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "exec/execute.h"
#include "gil.h"
#include "plan/build.h"
#include "runs/user_calls.h"

namespace kote::python {
namespace {

std::vector<std::string_view> switches() {
  std::vector<std::string_view> names = rule_names();
  names.insert(names.end(), kFastPaths.begin(), kFastPaths.end());
  return names;
}

Settings make_settings(size_t threads, size_t morsel_rows, size_t batch_rows,
                       const std::vector<std::string>& disabled) {
  if (threads == 0 || morsel_rows == 0 || batch_rows == 0) fail("settings must be at least 1");
  const std::vector<std::string_view> known = switches();
  for (const std::string& name : disabled) {
    if (std::ranges::find(known, name) == known.end()) fail("no switch is called ", name);
  }
  return {threads, morsel_rows, batch_rows, {disabled.begin(), disabled.end()}};
}

Result run_plan(const Plan& plan, const std::vector<ExprHandle>& values, const Settings& settings) {
  const Plan query = project(plan, unwrap(values), {});
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  auto [rows, columns] = export_query(query, run);
  return {rows, run.bytes_read(), std::move(columns)};
}

std::string explain_plan(const Plan& plan, const std::vector<ExprHandle>& values,
                         const std::vector<std::string>& names, const Settings& settings,
                         bool analyze) {
  const Plan query = project(plan, unwrap(values), names);
  const WithoutGil no_gil;
  Run run(settings, check_signals, analyze);
  return explain_query(query, run);
}

void bind_results(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<PackedText>(module, "PackedText")
      .def(
          "__arrow_c_array__",
          [](const PackedText& strings, nb::handle /*requested_schema*/) {
            const nb::capsule schema = arrow_capsule<ArrowSchema>("arrow_schema");
            const nb::capsule array = arrow_capsule<ArrowArray>("arrow_array");
            strings.describe(*static_cast<ArrowSchema*>(schema.data()),
                             *static_cast<ArrowArray*>(array.data()));
            return nb::make_tuple(schema, array);
          },
          "requested_schema"_a = nb::none());
  nb::class_<Result>(module, "Result")
      .def_ro("rows", &Result::rows)
      .def_ro("bytes_read", &Result::bytes_read)
      .def(
          "type_of",
          [](const Result& result, size_t index) { return result.columns.at(index).type; },
          "column"_a)
      .def(
          "take_strings",
          [](Result& result, size_t index) { return result.take(index, true).chunks; }, "column"_a)
      .def(
          "take_numpy",
          [](Result& result, size_t index) {
            const ExportedColumn column = result.take(index, false);
            return nb::make_tuple(
                to_numpy(column.values, result.rows, column.type),
                column.mask ? to_numpy(column.mask, result.rows, kBoolType) : nb::none());
          },
          "column"_a);
}

}  // namespace

void bind_runs(nb::module_& module) {
  using namespace nb::literals;
  const Settings defaults;
  nb::class_<Settings>(module, "Settings")
      .def(nb::new_(&make_settings), nb::kw_only(), "threads"_a,
           "morsel_rows"_a = defaults.morsel_rows, "batch_rows"_a = defaults.batch_rows,
           "disabled"_a = nb::tuple());
  bind_results(module);

  module.def("run", &run_plan, "plan"_a, "values"_a, "settings"_a);
  module.def("explain", &explain_plan, "plan"_a, "values"_a, "names"_a, "settings"_a, "analyze"_a);
  module.def("switches", &switches);
}

}  // namespace kote::python
