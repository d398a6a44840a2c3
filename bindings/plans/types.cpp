#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "bindings.h"

namespace kote::python {
namespace {

template <class Enum>
Enum named(std::string_view name, Enum last) {
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    if (name_of(static_cast<Enum>(index)) == name) return static_cast<Enum>(index);
  }
  fail("no kind or unit is called ", name);
}

Type make_type(std::string_view kind, bool sentinel, std::optional<std::string_view> unit,
               std::string_view zone) {
  const Type type{named(kind, Kind::kDuration), sentinel ? Missing::kSentinel : Missing::kMask,
                  named(unit.value_or(""), TimeUnit::kNano), intern_zone(zone)};
  const bool can_have_sentinel = type.is_float() || type.has_ticks() || type.kind == Kind::kFloat16;
  if (sentinel && !can_have_sentinel) fail(kind, " has no sentinel");
  if (type.has_ticks() != unit.has_value())
    fail("timestamps and durations, and only they, have a unit");
  if (!zone.empty() && type.kind != Kind::kTimestamp) fail(kind, " has no zone");
  return type;
}

}  // namespace

void bind_types(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Type>(module, "Type")
      .def(nb::new_(&make_type), "kind"_a, nb::kw_only(), "sentinel"_a = false,
           "unit"_a = nb::none(), "zone"_a = "")
      .def_prop_ro("kind", [](const Type& type) { return name_of(type.kind); })
      .def_prop_ro("sentinel", &Type::has_sentinel)
      .def_prop_ro("unit",
                   [](const Type& type) {
                     return type.has_ticks() ? std::optional(name_of(type.unit)) : std::nullopt;
                   })
      .def_prop_ro("zone", [](const Type& type) { return type.zone != nullptr ? type.zone : ""; })
      .def(
          "__eq__", [](const Type& a, const Type& b) { return a == b; }, nb::is_operator())
      .def("__hash__",
           [](const Type& type) {
             return (static_cast<int>(type.kind) << 8) | (static_cast<int>(type.unit) << 1) |
                    static_cast<int>(type.missing);
           })
      .def("__repr__", [](const Type& type) { return join_text(type); });
}

}  // namespace kote::python
