// Filter(Sort(in)) => Sort(Filter(in)). A stable sort leaves the survivors in the same order.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> push_filters(const Plan& plan) {
  if (plan.as<Filter>() == nullptr || plan.input().as<Sort>() == nullptr) return std::nullopt;
  return plan.input().input().then(plan.op()).then(plan.input().op());
}

}  // namespace kote
