#include "functions.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "column/gather.h"
#include "expr/kernels/position.h"
#include "expr/time/time.h"
#include "plan/statistics.h"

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

Rounding rounding_named(std::string_view name) {
  if (name == "floor") return Rounding::kDown;
  if (name == "ceil") return Rounding::kUp;
  if (name != "round") fail("no rounding is called ", name);
  return Rounding::kHalfToEven;
}

TimeUnit unit_named(std::string_view name) {
  using enum TimeUnit;
  for (const TimeUnit unit : {kSecond, kMilli, kMicro, kNano}) {
    if (name_of(unit) == name) return unit;
  }
  fail("no unit is called ", name);
}

ExprHandle applied(FunctionPtr function, std::vector<ExprPtr> arguments) {
  ExprPtr expr = call(std::move(function), std::move(arguments));
  if (expr->depth > kMaxDepth)
    fail<LimitError>("an expression is more than ", kMaxDepth, " levels deep");
  return {std::move(expr)};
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
            const Array& array = *candidates.array;
            return FunctionHandle{position_function(array.slice(0, array.size()))};
          },
          "candidates"_a)
      .def(
          "apply",
          [](const FunctionHandle& handle, const std::vector<ExprHandle>& arguments) {
            return applied(handle.function, unwrap(arguments));
          },
          "arguments"_a);
  module.def(
      "round_time",
      [](const ExprHandle& value, int64_t step, std::string_view rounding) {
        return applied(rounding_function(step, rounding_named(rounding)), {value.expr});
      },
      "value"_a, "step"_a, "rounding"_a);
  module.def(
      "rescale_time",
      [](const ExprHandle& value, std::string_view name) {
        const TimeUnit unit = unit_named(name);
        return value.expr->type.unit == unit ? value
                                             : applied(rescaling_function(unit), {value.expr});
      },
      "value"_a, "unit"_a);
  module.def(
      "is_ruled_out",
      [](const Plan& plan, const ExprHandle& condition) {
        return is_ruled_out(plan, condition.expr);
      },
      "plan"_a, "condition"_a);
}

}  // namespace kote::python
