// What can be known of a plan without running it.

#include <unordered_set>

#include "bindings.h"
#include "exec/row_guess.h"
#include "plan/statistics.h"

namespace kote::python {
namespace {

bool reads_only_memory(const Plan& plan) {
  const auto* scan = plan.as<Scan>();
  return scan != nullptr ? scan->table->is_in_memory()
                         : std::ranges::all_of(plan.inputs(), reads_only_memory);
}

bool is_plain_reading(const Plan& plan) {
  const bool is_plain = plan.as<Scan>() != nullptr || plan.as<Filter>() != nullptr ||
                        plan.as<Project>() != nullptr || plan.as<Limit>() != nullptr ||
                        plan.as<Sort>() != nullptr || plan.as<Concat>() != nullptr;
  return is_plain && std::ranges::none_of(plan.exprs(), &Expr::can_fail) &&
         std::ranges::all_of(plan.inputs(), is_plain_reading);
}

size_t rows_of_distinct_scans(const Plan& root) {
  size_t total = 0;
  std::unordered_set<const void*> seen;
  for (std::vector pending{&root}; !pending.empty();) {
    const Plan& plan = *pending.back();
    pending.pop_back();
    if (!seen.insert(plan.identity()).second) continue;
    if (const auto* scan = plan.as<Scan>()) total += std::min(scan->rows.size(), SIZE_MAX - total);
    if (const auto* shared = plan.as<Shared>()) pending.push_back(shared->source.get());
    for (const Plan& input : plan.inputs()) pending.push_back(&input);
  }
  return total;
}

}  // namespace

void bind_plan_questions(nb::module_& module) {
  using namespace nb::literals;
  module.def("reads_only_memory", &reads_only_memory, "plan"_a);
  module.def("is_plain_reading", &is_plain_reading, "plan"_a);
  module.def("rows_scanned", &rows_of_distinct_scans);
  module.def("guess_rows", [](const Plan& plan) { return guess_rows(plan).given; }, "plan"_a);
  module.def(
      "is_ruled_out",
      [](const Plan& plan, const ExprHandle& condition) {
        return is_ruled_out(plan, condition.expr);
      },
      "plan"_a, "condition"_a);
}

}  // namespace kote::python
