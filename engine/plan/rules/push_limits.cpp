// Moves a limit into a scan's row range, into another limit, or below what only adds columns.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> push_limits(const Plan& plan) {
  const auto* limit = plan.as<Limit>();
  if (limit == nullptr) return std::nullopt;
  const Plan& input = plan.input();
  const std::optional<size_t> total = input.row_count();
  if (total && plan.row_count() == total) return input;
  if (limit->count == kAllRows && limit->offset == 0) return input;
  if (limit->from_end && !total) return std::nullopt;
  const RowRange rows = limit->within(total.value_or(kAllRows));

  if (const auto* scan = input.as<Scan>(); scan != nullptr && total) {
    Scan shorter = *scan;
    shorter.rows = {scan->rows.begin + rows.begin, scan->rows.begin + rows.end};
    return Plan(std::move(shorter));
  }
  if (const auto* number = input.as<NumberRows>()) {
    return input.input().then(*limit).then(NumberRows{number->column, number->first + rows.begin});
  }
  if (const auto* join = input.as<Join>(); join != nullptr && join->kind == JoinKind::kFirst) {
    return input.with_inputs({input.input().then(*limit), input.inputs().back()});
  }
  if (const auto* inner = input.as<Limit>(); inner != nullptr && !inner->from_end) {
    if (rows.begin > kAllRows - inner->offset) return std::nullopt;
    const size_t available = inner->count - std::min(inner->count, rows.begin);
    return input.input().then(Limit{std::min(rows.size(), available), inner->offset + rows.begin});
  }
  return std::nullopt;
}

}  // namespace kote
