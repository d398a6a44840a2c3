// Project(Sort(in)) => Project(Sort(Project(in))), for a number that both work out from text or
// from a vector. It is then computed once, and travels with the rows in place of its source.
#include <algorithm>

#include "plan/rules/rules.h"

namespace kote {
namespace {

bool reduces_bytes(const ExprPtr& expr) {
  const auto is_bytes = [](const ExprPtr& argument) { return argument->type.is_string(); };
  return expr->function && !expr->type.is_string() &&
         std::ranges::any_of(expr->arguments, is_bytes);
}

std::vector<ExprPtr> byte_reductions_in(const Plan& plan) {
  std::vector<ExprPtr> found;
  Rewriter visit([&](const ExprPtr& expr) {
    if (reduces_bytes(expr)) found.push_back(expr);
    return expr;
  });
  for (const ExprPtr& expr : plan.exprs()) visit(expr);
  return found;
}

Plan with_sort_replaced(const Plan& plan, const Plan& sort, const Plan& replacement) {
  if (plan.identity() == sort.identity()) return replacement;
  return with_sort_replaced(plan.input(), sort, replacement).then(plan.op());
}

}  // namespace

std::optional<Plan> reuse_sort_keys(const Plan& plan) {
  if (plan.as<Project>() == nullptr) return std::nullopt;
  const Plan* sort = &plan.input();
  while (sort->as<Limit>() != nullptr || sort->as<Fetch>() != nullptr) sort = &sort->input();
  if (sort->as<Sort>() == nullptr && sort->as<TopK>() == nullptr) return std::nullopt;
  const std::vector<ExprPtr> in_keys = byte_reductions_in(*sort);
  if (in_keys.empty()) return std::nullopt;

  Project below;
  std::unordered_map<ExprPtr, ExprPtr> columns;
  for (const ExprPtr& value : byte_reductions_in(plan)) {
    if (std::ranges::find(in_keys, value) == in_keys.end()) continue;
    columns[value] = new_column("key", value->type);
    below.definitions.push_back({columns[value], value});
  }
  if (columns.empty()) return std::nullopt;
  for (const ExprPtr& column : sort->input().columns())
    below.definitions.push_back({column, column});

  Rewriter to_columns = Rewriter::replacing(std::move(columns));
  const Plan sorted =
      sort->input().then(std::move(below)).then(rewrite_exprs(sort->op(), to_columns));
  return with_sort_replaced(plan.input(), *sort, sorted).then(rewrite_exprs(plan.op(), to_columns));
}

}  // namespace kote
