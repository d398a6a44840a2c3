#include "expr/interning.h"

#include <map>
#include <tuple>

namespace kote {
namespace {

std::string literal_bytes(const Vector& value) {
  if (value.mask() != nullptr) return "";
  if (value.type().is_string()) return '"' + std::string(value.data<StringRef>()->view());
  return {value.data<char>(), value.type().width()};
}

/// Equal for equal nodes, given that their arguments are already shared.
auto signature(const Expr& expr) {
  const Type& type = expr.type;
  return std::tuple(expr.column, expr.function.get(), expr.array.get(), expr.form, type.kind,
                    type.missing, type.unit, type.zone, expr.arguments,
                    expr.is_literal() ? literal_bytes(expr.literal) : std::string());
}

}  // namespace

Rewriter interning() {
  using Known = std::map<decltype(signature(Expr{})), ExprPtr>;
  return Rewriter([known = std::make_shared<Known>()](const ExprPtr& expr) {
    return known->try_emplace(signature(*expr), expr).first->second;
  });
}

bool are_equal(const ExprPtr& a, const ExprPtr& b) {
  if (a == b) return true;
  if (a->column != b->column || a->function != b->function || a->array != b->array ||
      a->depth != b->depth) {
    return false;
  }
  Rewriter intern = interning();
  return intern(a) == intern(b);
}

}  // namespace kote
