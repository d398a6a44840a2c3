#include "handles.h"

namespace kote::python {

const Vector& ExprHandle::constant() const {
  if (!expr->is_literal()) fail("expected a literal");
  return expr->literal;
}

std::vector<ExprHandle> wrap(const std::vector<ExprPtr>& exprs) {
  std::vector<ExprHandle> handles;
  handles.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) handles.push_back({expr});
  return handles;
}

std::vector<ExprPtr> unwrap(const std::vector<ExprHandle>& handles) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(handles.size());
  for (const ExprHandle& handle : handles) exprs.push_back(handle.expr);
  return exprs;
}

std::vector<ExprPtr> unwrap(const nanobind::args& handles) {
  std::vector<ExprPtr> exprs;
  for (const nanobind::handle each : handles)
    exprs.push_back(nanobind::cast<const ExprHandle&>(each).expr);
  return exprs;
}

ExprHandle checked(ExprPtr expr) {
  if (expr->depth > kMaxDepth)
    fail<LimitError>("an expression is more than ", kMaxDepth, " levels deep");
  return {std::move(expr)};
}

Plan checked(Plan plan) {
  if (plan.depth() > kMaxDepth) fail<LimitError>("a plan is more than ", kMaxDepth, " steps deep");
  if (plan.size() > kMaxPlanSize) fail<LimitError>("a plan has more than ", kMaxPlanSize, " steps");
  return plan;
}

}  // namespace kote::python
