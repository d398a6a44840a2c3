// Windows, and the means to drop one from a plan once it is unused.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "plan/build.h"

namespace kote::python {
namespace {

using GivenBound = std::optional<std::pair<std::string, int64_t>>;
using GivenCall = std::tuple<std::string, std::vector<ExprHandle>, double>;

FrameBound frame_bound(const GivenBound& given) {
  if (!given) return {};
  const auto& [unit, offset] = *given;
  if (unit != "rows" && unit != "range") fail("unknown choice '", unit, "'");
  return {unit == "rows" ? FrameBound::Unit::kRows : FrameBound::Unit::kRange, offset};
}

/// A copy of `column` that keeps `owner` alive, as every expression built on it then does.
ExprPtr owning(const Expr& column, const Owner& owner) {
  const auto pair = std::make_shared<std::pair<Expr, Owner>>(column, owner);
  return {pair, &pair->first};
}

std::pair<Plan, std::vector<ExprHandle>> add_window(const Plan& plan,
                                                    const std::vector<ExprHandle>& keys,
                                                    const std::vector<GivenCall>& given,
                                                    bool descending, bool missing_first,
                                                    const GivenBound& first, const GivenBound& last,
                                                    size_t min_count, bool keeps) {
  if (given.empty()) fail("a window needs a call");

  std::vector<WindowCall> calls;
  calls.reserve(given.size());
  for (const auto& [function, arguments, parameter] : given) {
    calls.push_back({.function = function,
                     .arguments = unwrap(arguments),
                     .parameter = parameter,
                     .order = {descending, missing_first},
                     .frame = {frame_bound(first), frame_bound(last), min_count},
                     .slot = keeps ? std::make_shared<CacheSlot>() : nullptr});
  }
  Plan extended = checked(window(plan, unwrap(keys), std::move(calls)));
  std::vector<ExprHandle> handles;
  handles.reserve(given.size());
  for (const WindowCall& each : extended.as<Window>()->calls) handles.push_back({each.column});
  return {std::move(extended), std::move(handles)};
}

}  // namespace

void bind_windows(nb::module_& module, nb::class_<Plan>& plan) {
  using namespace nb::literals;
  module.def(
      "owning",
      [](const ExprHandle& column, nb::object owner) {
        return ExprHandle{owning(*column.expr, keep_alive(std::move(owner)))};
      },
      "column"_a, "owner"_a);
  plan.def(
      "without",
      [](const Plan& self, const ExprHandle& column) {
        return without_extension(self, column.expr->column);
      },
      "column"_a);
  plan.def("window", &add_window, "keys"_a, "calls"_a, nb::kw_only(), "descending"_a = false,
           "missing_first"_a = false, "first"_a = nb::none(), "last"_a = nb::none(),
           "min_count"_a = 0, "keeps"_a = true);
}

}  // namespace kote::python
