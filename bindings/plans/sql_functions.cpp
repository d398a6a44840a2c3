// SQL's types, as `sql::SqlType`, and its functions of one row.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "expr/sql/nested/lambda.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"

namespace kote::python {
namespace {

struct SqlFunctionHandle {
  FunctionPtr function;
};

constexpr std::array<std::string_view, 16> kFamilyNames{
    "null", "boolean", "integer", "float",     "decimal",  "text", "blob",  "uuid",
    "enum", "date",    "time",    "timestamp", "interval", "list", "array", "struct"};

ExprHandle call_sql_function(const SqlFunctionHandle& handle, const nb::args& arguments) {
  return checked(call(handle.function, unwrap(arguments)));
}

ExprHandle pack_literals(const std::vector<ExprHandle>& members) {
  if (members.empty()) return {literal(Vector::constant_text(""))};
  std::vector<Vector> values;
  values.reserve(members.size());
  for (const ExprHandle& member : members) values.push_back(member.constant().slice(0, 1));
  return {literal(sql::pack_structs(values).repeat(0))};
}

std::vector<ExprHandle> unpack_literal(const ExprHandle& packed, const sql::SqlType& type) {
  const Vector value = packed.constant().slice(0, 1);
  std::vector<ExprHandle> members;
  for (const Vector& values : type.is_list() ? std::vector{sql::unpack_lists(value, type).elements}
                                             : sql::unpack_structs(value, type)) {
    for (size_t i = 0; i < values.size(); ++i) members.push_back({literal(values.repeat(i))});
  }
  return members;
}

}  // namespace

void bind_sql_functions(nb::module_& module) {
  using namespace nb::literals;
  using Names = std::vector<std::string>;
  using Types = std::vector<sql::SqlType>;
  nb::class_<sql::SqlType>(module, "NativeType")
      .def("__init__", [](sql::SqlType* self, std::string_view family, const Type& engine,
                          int width, int scale, Types children, Names names, std::string name) {
        new (self) sql::SqlType{choice<sql::Family>(family, kFamilyNames),
                                engine,
                                width,
                                scale,
                                std::move(children),
                                std::move(names),
                                std::move(name)};
      });
  nb::class_<SqlFunctionHandle>(module, "SqlFunction")
      .def("__init__",
           [](SqlFunctionHandle* self, const std::string& name, Types arguments,
              const sql::SqlType& result, Names options) {
             new (self) SqlFunctionHandle{
                 sql::prepare_scalar(name, {std::move(arguments), result, std::move(options)})};
           })
      .def("__call__", &call_sql_function);
  module.def("transform_list",
             [](const ExprHandle& list, const sql::SqlType& type, const ExprHandle& element,
                const ExprHandle& position, const ExprHandle& body) {
               return ExprHandle{
                   sql::transform_list(list.expr, type, {element.expr, position.expr, body.expr})};
             });
  module.def("pack_literals", &pack_literals, "members"_a);
  module.def("unpack_literal", &unpack_literal, "packed"_a, "type"_a);
}

}  // namespace kote::python
