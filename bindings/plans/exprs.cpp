#include <nanobind/stl/string_view.h>

#include "bindings.h"
#include "exec/kept/kept.h"

namespace kote::python {
namespace {

template <class T>
T convert(nb::handle value, const Type& type) {
  T converted{};
  if (!nb::try_cast(value, converted)) fail(nb::repr(value).c_str(), " is not a value of ", type);
  return converted;
}

Vector to_constant(nb::handle value, const Type& type) {
  if (value.is_none()) return Vector::missing(type);
  if (nb::bytes bytes; type.is_string() && nb::try_cast(value, bytes))
    return Vector::constant_text(view_of(bytes));
  if (type.is_string()) return Vector::constant_text(convert<std::string_view>(value, type));
  if (type.kind == Kind::kBool) return Vector::constant<uint8_t>(type, nb::bool_(value) ? 1 : 0);
  if (type.is_float() || type.kind == Kind::kFloat16) {
    const Vector wide =
        Vector::constant(kDoubleType.with(type.missing), convert<double>(value, type));
    return cast(literal(wide), type)->literal;
  }
  return visit_fixed(type,
                     [&]<class T>(T) { return Vector::constant(type, convert<T>(value, type)); });
}

nb::object value_of(const ExprHandle& handle) {
  const Vector& value = handle.constant();
  if (value.is_missing(0)) return nb::none();
  if (value.type().kind == Kind::kBool) return nb::bool_(*value.data<uint8_t>() != 0);
  if (!value.type().is_string())
    return visit_fixed(value.type(), [&]<class T>(T) { return nb::cast(*value.data<T>()); });
  return to_bytes(value.data<StringRef>()->view());
}

}  // namespace

void bind_exprs(nb::module_& module) {
  using namespace nb::literals;
  module.attr("MAX_DEPTH") = kMaxDepth;
  nb::class_<ExprHandle>(module, "Expr")
      .def_prop_ro("type", [](const ExprHandle& handle) { return handle.expr->type; })
      .def_prop_ro("is_literal", [](const ExprHandle& handle) { return handle.expr->is_literal(); })
      .def_prop_ro("value", &value_of)
      .def_prop_ro("can_fail", [](const ExprHandle& handle) { return handle.expr->can_fail; })
      .def_prop_ro("depth", [](const ExprHandle& handle) { return handle.expr->depth; });
  module.def("call", [](std::string_view function, const nb::args& arguments) {
    return checked(call(function, unwrap(arguments)));
  });
  module.def(
      "guarded",
      [](const ExprHandle& value, const ExprHandle& condition) {
        return checked(guarded(value.expr, condition.expr));
      },
      "value"_a, "condition"_a);
  module.def(
      "literal",
      [](nb::handle value, const Type& type) {
        return ExprHandle{literal(to_constant(value, type))};
      },
      "value"_a.none(), "type"_a);
  module.def(
      "cast",
      [](const ExprHandle& value, const Type& type) { return checked(cast(value.expr, type)); },
      "value"_a, "type"_a);
  module.def(
      "is_in",
      [](const ExprHandle& value, const ArrayHandle& candidates) {
        return checked(is_in(value.expr, candidates.values()));
      },
      "value"_a, "candidates"_a);
  module.def(
      "lookup",
      [](const ArrayHandle& values, const ExprHandle& positions) {
        return checked(lookup(values.array, values.name, positions.expr));
      },
      "values"_a, "positions"_a);
  module.def(
      "kept",
      [](const ExprHandle& value, size_t expected_rows, bool if_all_needed) {
        return checked(kept(value.expr, {expected_rows, if_all_needed}));
      },
      "value"_a, nb::kw_only(), "expected_rows"_a = 0, "if_all_needed"_a = false);
}

}  // namespace kote::python
