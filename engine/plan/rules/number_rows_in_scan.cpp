// NumberRows(Scan) => Project(Scan). The scan knows each row's number without counting.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> number_rows_in_scan(const Plan& plan) {
  const auto* number = plan.as<NumberRows>();
  const auto* scan = number != nullptr ? plan.input().as<Scan>() : nullptr;
  if (scan == nullptr) return std::nullopt;
  ExprPtr position = scan->row_number;
  if (const auto shift = static_cast<int64_t>(number->first - scan->rows.begin); shift != 0) {
    position = call("add", {position, literal(Vector::constant(kInt64Type, shift))});
  }
  Project project;
  for (const ExprPtr& column : plan.input().columns())
    project.definitions.push_back({column, column});
  project.definitions.push_back({number->column, position});
  return Plan(*scan).then(std::move(project));
}

}  // namespace kote
