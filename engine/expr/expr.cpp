#include "expr/expr.h"

#include <algorithm>
#include <atomic>

#include "column/missing.h"
#include "expr/kernels/families.h"

namespace kote {
namespace {

ExprPtr finish(Expr expr) {
  expr.depth = 1;
  for (const ExprPtr& argument : expr.arguments) {
    expr.depth = std::max(expr.depth, argument->depth + 1);
  }
  return std::make_shared<const Expr>(std::move(expr));
}

Vector look_up(const Array& array, const Vector& any_positions) {
  const size_t size = any_positions.size();
  if (array.size() == 0) return Vector::missing(array.type(), size);
  const Vector positions = flatten(any_positions);
  const std::span rows(positions.data<const int64_t>(), size);
  const auto is_outside = [&](int64_t row) { return static_cast<uint64_t>(row) >= array.size(); };
  if (positions.mask() == nullptr && std::ranges::none_of(rows, is_outside))
    return array.take(rows);

  const Buffer safe_rows = Buffer::of<int64_t>(size);
  const Buffer is_missing = Buffer::allocate(size);
  for (size_t i = 0; i < size; ++i) {
    const bool skip =
        is_outside(rows[i]) || (positions.mask() != nullptr && positions.mask()[i] != 0);
    is_missing.as()[i] = skip ? 1 : 0;
    safe_rows.as<int64_t>()[i] = skip ? 0 : rows[i];
  }
  return mark_missing(flatten(array.take({safe_rows.as<int64_t>(), size})), is_missing);
}

}  // namespace

ExprPtr new_column(std::string name, Type type) {
  static std::atomic<ColumnId> next_id{1};
  return finish({.type = type, .name = std::move(name), .column = next_id++});
}

ExprPtr literal(const Vector& constant) {
  return finish({.form = Expr::Form::kLiteral, .type = constant.type(), .literal = constant});
}

ExprPtr call(FunctionPtr function, std::vector<ExprPtr> arguments) {
  std::vector<Type> types;
  types.reserve(arguments.size());
  for (const ExprPtr& argument : arguments) types.push_back(argument->type);
  const std::optional<Type> type = function->result_type(types);
  if (!type) {
    std::string listed;
    for (const Type& each : types) listed += join_text(listed.empty() ? "" : ", ", each);
    fail(function->name, " does not take (", listed, ")");
  }
  return finish({.form = Expr::Form::kCall,
                 .type = *type,
                 .arguments = std::move(arguments),
                 .function = std::move(function)});
}

ExprPtr call(std::string_view function, std::vector<ExprPtr> arguments) {
  return call(FunctionRegistry::builtin().find(function), std::move(arguments));
}

ExprPtr cast(ExprPtr value, Type type) {
  if (value->type == type) return value;
  if (value->type.is_string() || type.is_string()) fail("cannot cast ", value->type, " to ", type);
  return finish({.form = Expr::Form::kCall,
                 .type = type,
                 .arguments = {std::move(value)},
                 .function = cast_function()});
}

ExprPtr is_in(ExprPtr value, const Vector& candidates) {
  return call(membership_function(candidates), {std::move(value)});
}

ExprPtr lookup(ArrayPtr array, std::string name, ExprPtr positions) {
  if (positions->type != kInt64Type) fail("positions must be int64, not ", positions->type);
  const Type type = array->type();
  return finish({.form = Expr::Form::kLookup,
                 .type = type,
                 .arguments = {std::move(positions)},
                 .name = std::move(name),
                 .array = std::move(array)});
}

ExprPtr with_arguments(const ExprPtr& expr, std::vector<ExprPtr> arguments) {
  if (arguments == expr->arguments) return expr;
  Expr copy = *expr;
  copy.arguments = std::move(arguments);
  return finish(std::move(copy));
}

Vector evaluate(const Expr& expr, std::span<Vector> arguments) {
  if (expr.is_lookup()) return look_up(*expr.array, arguments.front());
  return expr.function->apply(arguments, expr.type);
}

}  // namespace kote
