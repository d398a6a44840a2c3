// Project(Scan of a few rows) => Project(Fetch(Scan of their numbers)). Such rows make one morsel,
// whose time goes into opening each column's pages; a fetch opens the columns in parallel.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> fetch_few_rows(const Plan& plan) {
  constexpr size_t kFewRows = 1024;
  const auto* scan = plan.as<Project>() != nullptr ? plan.input().as<Scan>() : nullptr;
  if (scan == nullptr || scan->table->is_in_memory() || scan->columns.size() < 2)
    return std::nullopt;
  if (scan->rows.size() > kFewRows || scan->rows.size() == scan->table->num_rows())
    return std::nullopt;
  Scan numbers = *scan;
  numbers.columns.clear();
  return Plan(std::move(numbers))
      .then(Fetch{scan->table, scan->columns, scan->row_number})
      .then(plan.op());
}

}  // namespace kote
