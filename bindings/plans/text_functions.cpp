#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include "bindings.h"
#include "expr/text/character_replacing.h"
#include "expr/text/functions.h"

namespace kote::python {
namespace {

constexpr size_t kMaxChainedParts = 32;

struct TextFunctionHandle {
  FunctionPtr function;
};

using ArrowKernelTuple = std::tuple<std::string, std::string, nb::bytes>;

text::ArrowKernel to_arrow_kernel(const ArrowKernelTuple& kernel) {
  const auto& [name, options_type, options] = kernel;
  return {name, options_type, std::string(view_of(options))};
}

template <class... Constants>
auto preparing(FunctionPtr (*prepare)(Constants...)) {
  return [prepare](Constants... constants) {
    return TextFunctionHandle{prepare(std::forward<Constants>(constants)...)};
  };
}

ExprHandle call_text_function(const TextFunctionHandle& handle, const nb::args& arguments) {
  std::vector<ExprPtr> exprs;
  for (const ExprPtr& expr : unwrap(arguments)) {
    // A chain of `+` is written once, and not once for each link.
    const bool is_chained = handle.function == text::concatenate() &&
                            expr->function == handle.function &&
                            expr->arguments.size() < kMaxChainedParts;
    if (is_chained) {
      exprs.insert(exprs.end(), expr->arguments.begin(), expr->arguments.end());
    } else {
      exprs.push_back(expr);
    }
  }
  return checked(call(handle.function, std::move(exprs)));
}

}  // namespace

void bind_text_functions(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<text::Splitting>(module, "Splitting")
      .def(nb::init<std::string, bool, std::optional<size_t>, bool>(), "separator"_a, nb::kw_only(),
           "by_runs"_a, "max_splits"_a.none(), "from_right"_a);
  nb::class_<TextFunctionHandle>(module, "TextFunction")
      .def("__call__", &call_text_function)
      .def(
          "on_characters",
          [](const TextFunctionHandle& general, std::string replacement, bool by_runs) {
            return TextFunctionHandle{
                text::replacing_characters(general.function, std::move(replacement), by_runs)};
          },
          "replacement"_a, "by_runs"_a)
      .def_static("length", preparing(text::length))
      .def_static("contains", preparing(text::contains))
      .def_static("starts_with", preparing(text::starts_with))
      .def_static("ends_with", preparing(text::ends_with))
      .def_static("find", preparing(text::find))
      .def_static("slice", preparing(text::slice), "start"_a, "stop"_a.none())
      .def_static("trim", preparing(text::trim), "characters"_a, "left"_a, "right"_a)
      .def_static("replace", preparing(text::replace), "needle"_a, "replacement"_a,
                  "limit"_a.none())
      .def_static("concatenate", preparing(text::concatenate))
      .def_static("count_pieces", preparing(text::count_pieces))
      .def_static("piece", preparing(text::piece))
      .def_static(
          "from_arrow",
          [](std::string name, const ArrowKernelTuple& kernel,
             const std::optional<ArrowKernelTuple>& on_ascii) {
            return TextFunctionHandle{text::arrow_function(
                std::move(name), to_arrow_kernel(kernel),
                on_ascii ? std::optional(to_arrow_kernel(*on_ascii)) : std::nullopt)};
          },
          "name"_a, "kernel"_a, "on_ascii"_a.none());
}

}  // namespace kote::python
