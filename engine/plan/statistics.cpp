#include "plan/statistics.h"

#include "plan/terms.h"

namespace kote {
namespace {

/// Whether the columns of the first input keep their values, in whichever rows remain.
bool keeps_values(const Plan& plan) {
  if (const auto* join = plan.as<Join>()) return join->kind != JoinKind::kFull;
  return plan.as<Filter>() != nullptr || plan.as<Limit>() != nullptr ||
         plan.as<Sort>() != nullptr || plan.as<NumberRows>() != nullptr ||
         plan.as<Window>() != nullptr || plan.as<Cache>() != nullptr;
}

bool is_ruled_out_in_table(const Scan& scan, const ExprPtr& condition) {
  BoundsEvaluator evaluate(condition);
  for (size_t part = 0; part < scan.table->parts().size(); ++part) {
    const auto bounds_of_column = [&](ColumnId id) {
      for (const auto& [column, field] : scan.columns) {
        if (column->column == id) return scan.table->bounds(part, field);
      }
      return Bounds();
    };
    if (evaluate(bounds_of_column).may_be_true()) return false;
  }
  return true;
}

}  // namespace

bool is_ruled_out(const Plan& plan, const ExprPtr& condition) {
  if (const auto* scan = plan.as<Scan>()) return is_ruled_out_in_table(*scan, condition);
  if (const auto* project = plan.as<Project>()) {
    const ExprPtr below = inline_definitions(*project)(condition);
    return below->depth <= kMaxDepth && is_ruled_out(plan.input(), below);
  }
  if (const auto* join = plan.as<Join>(); join != nullptr && join->kind == JoinKind::kInner &&
                                          reads_only(condition, columns_of(join->right_columns))) {
    return is_ruled_out(plan.inputs().back(), condition);
  }
  return keeps_values(plan) && is_ruled_out(plan.input(), condition);
}

}  // namespace kote
