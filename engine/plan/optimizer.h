#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

namespace kote {

/// Names of rules and fast paths that are turned off.
using Switches = std::set<std::string, std::less<>>;

std::vector<std::string_view> rule_names();

/// An equivalent plan with the same columns in the same order. `plan` ends in a Project.
Plan optimize(const Plan& plan, const Switches& disabled);

}  // namespace kote
