// Functions that are made from parameters, rather than found by name.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "column/gather.h"
#include "expr/conversion/time_text.h"
#include "expr/kernels/binning.h"
#include "expr/kernels/position.h"
#include "expr/time/time.h"

namespace kote::python {
namespace {

struct FunctionHandle {
  FunctionPtr function;
};

/// The start of the capsule that NumPy documents under `ufunc._get_strided_loop`.
struct NumpyCallInfo {
  static constexpr const char* kName = "numpy_1.24_ufunc_call_info";

  int (*loop)(void* context, char* const* data, const intptr_t* size, const intptr_t* strides,
              void* auxiliary);
  void* context;
  void* auxiliary;
  uint8_t needs_python;
};

std::optional<FunctionHandle> numpy_loop(std::string name, const nb::capsule& capsule, Type type,
                                         std::vector<intptr_t> strides) {
  if (PyCapsule_IsValid(capsule.ptr(), NumpyCallInfo::kName) == 0) return std::nullopt;
  const NumpyCallInfo info = *static_cast<const NumpyCallInfo*>(capsule.data());
  if (info.loop == nullptr || info.needs_python != 0) return std::nullopt;
  const auto result_type = [type, arity = strides.size() - 1](ArgumentTypes types) {
    const bool fits = types.size() == arity && std::ranges::count(types, type) == std::ssize(types);
    return fits ? std::optional(type) : std::nullopt;
  };
  auto kernel = [info, strides = std::move(strides), owner = keep_alive(capsule)](
                    Arguments in, const Type& result) {
    std::vector<Vector> operands;
    for (size_t i = 0; i < in.size(); ++i) {
      operands.push_back(strides[i] == 0 ? in[i] : flatten(in[i]));
    }
    operands.push_back(Vector::allocate(result, in[0].size()));
    std::vector<char*> data(operands.size());
    std::ranges::transform(operands, data.begin(), &Vector::data<char>);
    const auto size = static_cast<intptr_t>(in[0].size());
    if (info.loop(info.context, data.data(), &size, strides.data(), info.auxiliary) != 0) {
      fail("a loop of NumPy's failed");
    }
    return operands.back();
  };
  return FunctionHandle{std::make_shared<const Function>(
      Function{.name = std::move(name), .result_type = result_type, .kernel = std::move(kernel)})};
}

ExprHandle parse_time(const ExprHandle& text, std::optional<std::string> format, const Type& type,
                      const std::variant<int32_t, std::string>& offsets, bool is_lenient) {
  TimeParsing parsing{.format = std::move(format), .type = type, .is_lenient = is_lenient};
  if (const auto* seconds = std::get_if<int32_t>(&offsets)) {
    parsing.offsets = Offsets::kRequire;
    parsing.required_offset = *seconds;
  } else {
    parsing.offsets =
        choice<Offsets>(std::get<std::string>(offsets), {"refuse", "apply", "ignore"});
  }
  return checked(call(time_parser(parsing), {text.expr}));
}

}  // namespace

void bind_functions(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<FunctionHandle>(module, "Function")
      .def_static("numpy_loop", &numpy_loop, "name"_a, "call_info"_a, "type"_a, "strides"_a)
      .def_static(
          "shifting_time",
          [](std::vector<int64_t> changes, const std::vector<std::optional<int64_t>>& shifts) {
            return FunctionHandle{shifting_function(std::move(changes), shifts)};
          },
          "changes"_a, "shifts"_a)
      .def_static(
          "position_among",
          [](const ArrayHandle& candidates) {
            return FunctionHandle{position_function(candidates.values())};
          },
          "candidates"_a)
      .def(
          "apply",
          [](const FunctionHandle& handle, const std::vector<ExprHandle>& arguments) {
            return checked(call(handle.function, unwrap(arguments)));
          },
          "arguments"_a);
  module.def(
      "round_time",
      [](const ExprHandle& value, int64_t step, std::string_view rounding) {
        const auto way = choice<Rounding>(rounding, {"floor", "ceil", "round"});
        return checked(call(rounding_function(step, way), {value.expr}));
      },
      "value"_a, "step"_a, "rounding"_a);
  module.def(
      "rescale_time",
      [](const ExprHandle& value, std::string_view name) {
        const auto unit = choice<TimeUnit>(name, {"", "s", "ms", "us", "ns"});
        if (unit == TimeUnit::kNone) fail("a time needs a unit");
        return value.expr->type.unit == unit
                   ? value
                   : checked(call(rescaling_function(unit), {value.expr}));
      },
      "value"_a, "unit"_a);
  module.def("parse_time", &parse_time, "text"_a, "format"_a.none(), "type"_a, nb::kw_only(),
             "offsets"_a = "refuse", "lenient"_a = false);
  module.def(
      "format_time",
      [](const ExprHandle& time, const std::string& format) {
        return checked(call(time_formatter(format), {time.expr}));
      },
      "time"_a, "format"_a);
  module.def(
      "count_edges",
      [](const ExprHandle& value, const ArrayHandle& edges, bool or_equal) {
        return checked(call(edge_counter(flatten(edges.values()), or_equal), {value.expr}));
      },
      "value"_a, "edges"_a, "or_equal"_a);
}

}  // namespace kote::python
