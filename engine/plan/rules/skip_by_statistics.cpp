// Tells a scan what the filter above it wants, so that it can skip row groups and pages.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> skip_by_statistics(const Plan& plan) {
  const auto* filter = plan.as<Filter>();
  const auto* scan = filter != nullptr ? plan.input().as<Scan>() : nullptr;
  if (scan == nullptr || scan->table->is_in_memory() || scan->hints == filter->terms)
    return std::nullopt;
  Scan informed = *scan;
  informed.hints = filter->terms;
  return Plan(std::move(informed)).then(*filter);
}

}  // namespace kote
