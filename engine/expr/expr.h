// Immutable, typed trees of functions of one row.
// Nothing is converted implicitly; a face says exactly what its language means.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "column/array.h"
#include "expr/function.h"

namespace kote {

/// Names a column wherever it appears in a plan. Never reused within a process.
using ColumnId = uint64_t;

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

/// Subexpressions may be shared, so anything that walks one remembers what it has seen.
struct Expr {
  enum class Form : uint8_t { kColumn, kLiteral, kCall, kLookup };

  Form form = Form::kColumn;
  Type type = {};
  std::vector<ExprPtr> arguments = {};
  size_t depth = 1;
  /// Whether it calls a function that can. It must then not be moved ahead of a filter.
  bool can_fail = false;
  /// Of a column or a looked-up array, for printing.
  std::string name = {};

  ColumnId column = 0;
  Vector literal = {};
  FunctionPtr function = {};
  ArrayPtr array = {};

  bool is_column() const { return form == Form::kColumn; }
  bool is_literal() const { return form == Form::kLiteral; }
  bool is_lookup() const { return form == Form::kLookup; }
  bool calls(std::string_view callee) const { return function && function->name == callee; }
};

ExprPtr new_column(std::string name, Type type);
ExprPtr literal(const Vector& constant);
/// A call or a cast of literals is worked out at once, unless it fails.
ExprPtr call(FunctionPtr function, std::vector<ExprPtr> arguments);
ExprPtr call(std::string_view function, std::vector<ExprPtr> arguments);
ExprPtr cast(ExprPtr value, Type type);
ExprPtr is_in(ExprPtr value, const Vector& candidates);
/// array[positions]; missing where the position is missing or out of range.
ExprPtr lookup(ArrayPtr array, std::string name, ExprPtr positions);

/// `expr` with other arguments of the same types.
ExprPtr with_arguments(const ExprPtr& expr, std::vector<ExprPtr> arguments);

/// A call or a lookup, applied to the values of its arguments.
Vector evaluate(const Expr& expr, std::span<Vector> arguments);

}  // namespace kote
