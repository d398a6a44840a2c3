#include "runs.h"

#include <arrow/c/abi.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "column/cpu.h"
#include "column/machine_memory.h"
#include "column/memory_budget.h"
#include "column/spill_file.h"
#include "exec/execute.h"
#include "gil.h"
#include "plan/build.h"
#include "user_calls.h"

namespace kote::python {
namespace {

constexpr std::array<std::string_view, 3> kCpuLevels{"baseline", "avx2", "avx512"};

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

nb::object to_numpy(const Buffer& buffer, size_t size, const Type& type) {
  const nb::capsule owner(new Buffer(buffer),
                          [](void* held) noexcept { delete static_cast<Buffer*>(held); });
  const Kind stored = type.has_ticks() ? Kind::kInt64 : type.kind;
  // Named, since the buffer protocol would give NumPy's `longlong`, a different scalar type.
  return nb::ndarray<nb::numpy, uint8_t>(buffer.as(), {size * type.width()}, owner)
      .cast()
      .attr("view")(name_of(stored == Kind::kDate ? Kind::kInt32 : stored));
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

void bind_machine(nb::module_& module) {
  using namespace nb::literals;
  module.def("cpu_levels", [] {
    return std::vector(kCpuLevels.begin(),
                       kCpuLevels.begin() + static_cast<int>(best_cpu_level()) + 1);
  });
  module.def(
      "set_cpu_level",
      [](std::string_view level) {
        set_cpu_level(
            static_cast<CpuLevel>(std::ranges::find(kCpuLevels, level) - kCpuLevels.begin()));
      },
      "level"_a);
  module.def("set_memory_limit", &set_memory_limit, "size"_a);
  module.def("memory_in_use", &memory_in_use);
  module.def("memory_available", &memory_available);
  module.def("watch_cgroups", &watch_cgroups, "folders"_a);
  module.def(
      "set_spill_directory",
      [](const nb::bytes& folder) { set_spill_directory({folder.c_str(), folder.size()}); },
      "folder"_a);
  module.def("spill_directory", [] {
    const std::string folder = spill_directory();
    return nb::bytes(folder.data(), folder.size());
  });
  module.def("bytes_spilled", &bytes_spilled);
  nb::class_<Reservation>(module, "Reservation")
      .def_static("try_take", &Reservation::try_take, "size"_a);
}

}  // namespace

void check_signals(const Progress& progress) {
  const WithGil gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  poll_user_calls(progress);
}

void bind_runs(nb::module_& module) {
  using namespace nb::literals;
  const Settings defaults;
  nb::class_<Settings>(module, "Settings")
      .def(nb::new_(&make_settings), nb::kw_only(), "threads"_a,
           "morsel_rows"_a = defaults.morsel_rows, "batch_rows"_a = defaults.batch_rows,
           "disabled"_a = nb::tuple());
  bind_results(module);
  bind_machine(module);
  module.def("run", &run_plan, "plan"_a, "values"_a, "settings"_a);
  module.def("explain", &explain_plan, "plan"_a, "values"_a, "names"_a, "settings"_a, "analyze"_a);
  module.def("switches", &switches);
  bind_user_calls(module);
}

}  // namespace kote::python
