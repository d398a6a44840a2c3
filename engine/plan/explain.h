#pragma once

#include <functional>
#include <string>

#include "plan/plan.h"

namespace kote {

/// One line a node, inputs indented below it. `remark` gives text to end a node's line with.
std::string explain(const Plan& plan, const std::function<std::string(const Plan&)>& remark = {});

}  // namespace kote
