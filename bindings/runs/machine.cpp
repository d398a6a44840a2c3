// The processor, the memory budget and the folder to spill to.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "bindings.h"
#include "column/cpu.h"
#include "column/machine_memory.h"
#include "column/memory_budget.h"
#include "column/page_pool.h"
#include "column/spill_file.h"

namespace kote::python {
namespace {

constexpr std::array<std::string_view, 3> kCpuLevels{"baseline", "avx2", "avx512"};

}  // namespace

void bind_machine(nb::module_& module) {
  using namespace nb::literals;
  module.def("cpu_levels", [] {
    return std::vector(kCpuLevels.begin(),
                       kCpuLevels.begin() + static_cast<int>(best_cpu_level()) + 1);
  });
  module.def(
      "set_cpu_level",
      [](std::string_view level) { set_cpu_level(choice<CpuLevel>(level, kCpuLevels)); },
      "level"_a);
  module.def("set_memory_limit", &set_memory_limit, "size"_a);
  module.def("memory_in_use", &memory_in_use);
  module.def("memory_available", &memory_available);
  module.def("watch_cgroups", &watch_cgroups, "folders"_a);
  module.def(
      "set_spill_directory",
      [](const nb::bytes& folder) { set_spill_directory(std::string(view_of(folder))); },
      "folder"_a);
  module.def("spill_directory", [] { return to_bytes(spill_directory()); });
  module.def("bytes_spilled", &bytes_spilled);
  nb::class_<Reservation>(module, "Reservation")
      .def_static("try_take", &Reservation::try_take, "size"_a);
  module.def("release_spare_pages", &release_spare_pages);
}

}  // namespace kote::python
