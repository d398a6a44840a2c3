#include "sql_scalars.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "expr/sql/nested/lambda.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"
#include "plan/plan.h"

namespace kote::python {
namespace {

struct SqlFunctionHandle {
  FunctionPtr function;
};

sql::Family family_named(std::string_view name) {
  constexpr std::array<std::string_view, 16> kNames{
      "null", "boolean", "integer", "float",     "decimal",  "text", "blob",  "uuid",
      "enum", "date",    "time",    "timestamp", "interval", "list", "array", "struct"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) fail("no family of SQL types is called ", name);
  return static_cast<sql::Family>(found - kNames.begin());
}

ExprHandle call_sql_function(const SqlFunctionHandle& handle, const nb::args& arguments) {
  std::vector<ExprPtr> exprs;
  for (const nb::handle argument : arguments) {
    exprs.push_back(nb::cast<const ExprHandle&>(argument).expr);
  }
  ExprPtr expr = call(handle.function, std::move(exprs));
  if (expr->depth > kMaxDepth)
    fail<LimitError>("an expression is more than ", kMaxDepth, " levels deep");
  return {std::move(expr)};
}

ArrayHandle array_of(const nb::list& values, const Type& type) {
  sql::RowWriter writer(type, values.size());
  visit_type(type, [&]<class T>(T) {
    size_t row = 0;
    for (const nb::handle value : values) {
      if (value.is_none()) {
        writer.put_null(row++);
      } else if constexpr (std::is_same_v<T, StringRef>) {
        const auto bytes = nb::cast<nb::bytes>(value);
        writer.put(row++, std::string_view(bytes.c_str(), bytes.size()));
      } else {
        writer.put(row++, nb::cast<T>(value));
      }
    }
  });
  return {std::make_shared<VectorArray>(writer.finish()), "constants"};
}

ExprHandle pack_literals(const std::vector<ExprHandle>& members) {
  if (members.empty()) return {literal(Vector::constant_text(""))};
  std::vector<Vector> values;
  values.reserve(members.size());
  for (const ExprHandle& member : members) {
    if (!member.expr->is_literal()) fail("only literals can be packed");
    values.push_back(member.expr->literal.slice(0, 1));
  }
  return {literal(sql::pack_structs(values).repeat(0))};
}

std::vector<ExprHandle> unpack_literal(const ExprHandle& packed, const sql::SqlType& type) {
  if (!packed.expr->is_literal()) fail("only a literal can be unpacked");
  const Vector value = packed.expr->literal.slice(0, 1);
  std::vector<ExprHandle> members;
  for (const Vector& values : type.is_list() ? std::vector{sql::unpack_lists(value, type).elements}
                                             : sql::unpack_structs(value, type)) {
    for (size_t i = 0; i < values.size(); ++i) members.push_back({literal(values.repeat(i))});
  }
  return members;
}

}  // namespace

void bind_sql_scalars(nb::module_& module) {
  using namespace nb::literals;
  using Names = std::vector<std::string>;
  using Types = std::vector<sql::SqlType>;
  nb::class_<sql::SqlType>(module, "NativeType")
      .def("__init__", [](sql::SqlType* self, std::string_view family, const Type& engine,
                          int width, int scale, Types children, Names names, std::string name) {
        new (self) sql::SqlType{family_named(family), engine,           width,          scale,
                                std::move(children),  std::move(names), std::move(name)};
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
  module.def("array_of", &array_of, "values"_a, "type"_a);
  module.def("pack_literals", &pack_literals, "members"_a);
  module.def("unpack_literal", &unpack_literal, "packed"_a, "type"_a);
}

}  // namespace kote::python
