// Questions about whole expressions, and rewrites of them. Each visits a shared node once.
#pragma once

#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "expr/expr.h"

namespace kote {

using ColumnSet = std::set<ColumnId>;

ColumnSet columns_of(std::span<const ExprPtr> exprs);
inline ColumnSet columns_of(const ExprPtr& expr) { return columns_of({&expr, 1}); }

std::vector<Type> types_of(std::span<const ExprPtr> exprs);

/// What `explain` calls a column that holds `value`.
std::string short_name(const ExprPtr& value);

/// The terms of nested `and`s, from left to right.
std::vector<ExprPtr> split_conjunction(const ExprPtr& predicate);

/// `expr` where `condition` is true. Elsewhere its value is arbitrary, but it does not fail.
ExprPtr guarded(const ExprPtr& expr, const ExprPtr& condition);

/// Rebuilds expressions from the leaves up. What was shared stays shared, across calls too.
class Rewriter {
 public:
  /// `rewrite` receives each node after its arguments have been rewritten.
  explicit Rewriter(std::function<ExprPtr(const ExprPtr&)> rewrite)
      : rewrite_(std::move(rewrite)) {}
  /// Replaces references to the given columns.
  static Rewriter substituting(std::unordered_map<ColumnId, ExprPtr> definitions);

  /// Replaces the given subexpressions, known by identity.
  static Rewriter replacing(std::unordered_map<ExprPtr, ExprPtr> replacements);

  ExprPtr operator()(const ExprPtr& expr);

 private:
  std::function<ExprPtr(const ExprPtr&)> rewrite_;
  std::unordered_map<ExprPtr, ExprPtr> done_;
};

/// Works out bounds of one expression again and again, for different rows.
class BoundsEvaluator {
 public:
  explicit BoundsEvaluator(const ExprPtr& expr);
  Bounds operator()(const std::function<Bounds(ColumnId)>& bounds_of_column);

 private:
  struct Step {
    ExprPtr expr;
    std::vector<size_t> arguments;
    std::vector<Type> argument_types;
    Bounds bounds;
  };

  size_t add(const ExprPtr& expr, std::unordered_map<const Expr*, size_t>& added);

  std::vector<Step> steps_;
  std::vector<Bounds> scratch_;
};

}  // namespace kote
