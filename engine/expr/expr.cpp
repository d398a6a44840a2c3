#include "expr/expr.h"

#include <algorithm>
#include <atomic>

#include "column/cpu.h"
#include "column/missing.h"
#include "expr/kernels/families.h"
#include "expr/print.h"
#include "expr/traverse.h"

namespace kote {
namespace {

ExprPtr finish(Expr expr) {
  expr.depth = 1;
  expr.can_fail = expr.function && expr.function->can_fail;
  for (const ExprPtr& argument : expr.arguments) {
    expr.depth = std::max(expr.depth, argument->depth + 1);
    expr.can_fail |= argument->can_fail;
  }
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr fold(ExprPtr expr) {
  std::vector<Vector> arguments;
  for (const ExprPtr& argument : expr->arguments) {
    if (!argument->is_literal()) return expr;
    arguments.push_back(argument->literal.slice(0, 1));
  }
  try {
    return literal(evaluate(*expr, arguments));
  } catch (const DataError&) {
    return expr;  // It is an error only if a row needs it.
  }
}

/// Rows that lie close together, as after a filter, are cheaper to read as one slice than one by
/// one.
std::optional<Vector> look_up_nearby(const Array& array, std::span<const int64_t> rows) {
  const auto count = static_cast<int64_t>(rows.size());
  const int64_t most_span = array.type().is_string() ? count + (count / 2) : 4 * count;
  if (rows.empty() || rows.front() < 0 || rows.back() < rows.front() ||
      std::cmp_greater_equal(rows.back(), array.size()) ||
      rows.back() - rows.front() >= most_span) {
    return std::nullopt;
  }
  const auto span = static_cast<uint64_t>(rows.back() - rows.front() + 1);
  const Buffer places = Buffer::of<uint32_t>(rows.size());
  const bool are_inside = vectorized(
      [](const int64_t* in, size_t size, uint64_t first, uint64_t end, uint32_t* __restrict out) {
        uint64_t outside = 0;
        for (size_t i = 0; i < size; ++i) {
          const uint64_t place = static_cast<uint64_t>(in[i]) - first;
          outside |= place | (end - 1 - place);
          out[i] = static_cast<uint32_t>(place);
        }
        return outside >> 32 == 0;
      },
      rows.data(), rows.size(), rows.front(), span, places.as<uint32_t>());
  if (!are_inside || span > UINT32_MAX) return std::nullopt;
  return gather(array.slice(rows.front(), span),
                std::span<const uint32_t>(places.as<uint32_t>(), rows.size()));
}

Vector look_up(const Array& array, const Vector& any_positions) {
  const size_t size = any_positions.size();
  if (array.size() == 0) return Vector::missing(array.type(), size);
  const Vector positions = flatten(any_positions);
  if (positions.mask() == nullptr) {
    if (auto nearby = look_up_nearby(array, {positions.data<int64_t>(), size})) return *nearby;
  }
  const Buffer safe_rows = Buffer::of<int64_t>(size);
  const Buffer is_outside = Buffer::allocate(size);
  vectorized(
      [](const int64_t* rows, size_t count, int64_t end, int64_t* __restrict safe,
         uint8_t* __restrict outside) {
        for (size_t i = 0; i < count; ++i) {
          const bool is_inside = (rows[i] >= 0) & (rows[i] < end);
          safe[i] = is_inside ? rows[i] : 0;
          outside[i] = !is_inside;
        }
      },
      positions.data<int64_t>(), size, static_cast<int64_t>(array.size()), safe_rows.as<int64_t>(),
      is_outside.as());
  Vector values = array.take({safe_rows.as<int64_t>(), size});
  const Buffer is_missing = merge_masks(is_outside, positions.mask_buffer(), size);
  return any_flag(is_missing.as(), size) ? mark_missing(flatten(values), is_missing) : values;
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
  const std::vector<Type> types = types_of(arguments);
  const std::optional<Type> type = function->result_type(types);
  if (!type) fail(function->name, " does not take (", listed(types, join_text<Type>), ")");
  return fold(finish({.form = Expr::Form::kCall,
                      .type = *type,
                      .arguments = std::move(arguments),
                      .function = std::move(function)}));
}

ExprPtr call(std::string_view function, std::vector<ExprPtr> arguments) {
  return call(FunctionRegistry::builtin().find(function), std::move(arguments));
}

ExprPtr cast(ExprPtr value, Type type) {
  if (value->type == type) return value;
  if (value->type.is_string() || type.is_string()) fail("cannot cast ", value->type, " to ", type);
  return fold(finish({.form = Expr::Form::kCall,
                      .type = type,
                      .arguments = {std::move(value)},
                      .function = cast_function()}));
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
