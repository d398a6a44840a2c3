// How a face makes the plan nodes that bring new columns into being.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace kote {

/// The table's fields, then its row number.
Plan scan(TablePtr table);
/// Rows in memory, under the ids of `columns`.
Plan scan(std::span<const ExprPtr> columns, Columns rows);

Plan project(const Plan& input, std::span<const ExprPtr> values,
             std::span<const std::string> names);

/// The keys, then the results of `calls`, whose `column` is ignored.
Plan aggregate(const Plan& input, std::span<const ExprPtr> keys, std::vector<AggregateCall> calls,
               bool keep_order);

}  // namespace kote
