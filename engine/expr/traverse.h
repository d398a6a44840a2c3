// Questions about whole expressions, and rewrites of them. Each visits a shared node once.
#pragma once

#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "expr/expr.h"

namespace kote {

using ColumnSet = std::set<ColumnId>;

using SeenExprs = std::unordered_set<const Expr*>;

/// Depth first and from the left, into the nodes for which `visit` returns true.
template <class Visit>
void walk(std::span<const ExprPtr> roots, SeenExprs& seen, Visit visit) {
  std::vector<ExprPtr> pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const ExprPtr expr = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(expr.get()).second || !visit(expr)) continue;
    pending.insert(pending.end(), expr->arguments.rbegin(), expr->arguments.rend());
  }
}

template <class Visit>
void walk(const ExprPtr& root, Visit visit) {
  SeenExprs seen;
  walk({&root, 1}, seen, visit);
}

/// Whether `holds` is true of `expr` or of any part of it.
template <class Holds>
bool any_part(const ExprPtr& expr, Holds holds) {
  bool is_found = false;
  walk(expr, [&](const ExprPtr& part) { return !(is_found = is_found || holds(part)); });
  return is_found;
}

ColumnSet columns_of(std::span<const ExprPtr> exprs);
inline ColumnSet columns_of(const ExprPtr& expr) { return columns_of({&expr, 1}); }

std::vector<Type> types_of(std::span<const ExprPtr> exprs);

/// What `explain` calls a column that holds `value`.
std::string short_name(const ExprPtr& value);

/// The operands of nested calls of `connective`, from left to right.
std::vector<ExprPtr> operands_of(std::string_view connective, const ExprPtr& expr);
inline std::vector<ExprPtr> split_conjunction(const ExprPtr& predicate) {
  return operands_of("and", predicate);
}
inline std::vector<ExprPtr> alternatives_of(const ExprPtr& predicate) {
  return operands_of("or", predicate);
}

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
