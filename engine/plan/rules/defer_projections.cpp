// X(Project(in)) => Project(X(in)), with the projection's values put into X's expressions.
// Filters and limits thereby move towards the scan, and values are computed for survivors only.
#include <algorithm>

#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> defer_projections(const Plan& plan) {
  const bool names_columns =
      plan.as<Cache>() != nullptr || plan.as<Fetch>() != nullptr || plan.as<Concat>() != nullptr;
  if (plan.inputs().size() != 1 || names_columns) return std::nullopt;
  const auto* project = plan.input().as<Project>();
  if (project == nullptr) return std::nullopt;

  Rewriter substitute = inline_definitions(*project);
  Plan moved = plan.input().input().then(rewrite_exprs(plan.op(), substitute));
  const auto is_too_deep = [](const ExprPtr& expr) { return expr->depth > kMaxDepth; };
  if (std::ranges::any_of(moved.exprs(), is_too_deep)) return std::nullopt;
  if (plan.as<Project>() != nullptr || plan.as<Aggregate>() != nullptr) return moved;

  Project above = *project;
  if (const auto* number = plan.as<NumberRows>()) {
    above.definitions.push_back({number->column, number->column});
  }
  if (const auto* window = plan.as<Window>()) {
    for (const WindowCall& call : window->calls)
      above.definitions.push_back({call.column, call.column});
  }
  if (const auto* unnest = plan.as<Unnest>()) {
    for (const Definition& list : unnest->lists)
      above.definitions.push_back({list.column, list.column});
    above.definitions.push_back({unnest->position, unnest->position});
  }
  return moved.then(std::move(above));
}

}  // namespace kote
