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
/// The same for rows that may be on disk.
Plan scan_held(std::span<const ExprPtr> columns, HeldRows rows);

Plan project(const Plan& input, std::span<const ExprPtr> values,
             std::span<const std::string> names);

/// The keys, then the results of `calls`, whose `column` is ignored. Besides the functions in
/// aggregate_functions.cpp, a call may name `mean` or `count_distinct`.
Plan aggregate(const Plan& input, std::span<const ExprPtr> keys, std::vector<AggregateCall> calls,
               bool keep_order);

/// A sum over a count, either of which another aggregate may share. `add` gives each its column.
ExprPtr mean_of(const ExprPtr& value, const std::function<ExprPtr(AggregateCall)>& add);

/// The columns of `left`, then, unless the join only filters, a new one for each of `right_values`.
/// `condition` is written over the two plans as they are, which may share columns; its residual
/// over `left` and `right_values`.
Plan join(const Plan& left, const Plan& right, std::span<const ExprPtr> right_values,
          Join condition);

/// The rows of each plan in turn. Column i holds `values[n][i]` for the rows of plan n.
Plan concat(std::span<const Plan> inputs, std::span<const std::vector<ExprPtr>> values);

/// The columns of `input`, then a new one for each of `calls`, whose `column` is ignored.
Plan window(const Plan& input, std::vector<ExprPtr> keys, std::vector<WindowCall> calls);

/// `plan` without the Window that adds `column`, none of whose columns anything may refer to. Only
/// nodes that keep their rows may lie above it; otherwise the plan stays as it is.
Plan without_extension(const Plan& plan, ColumnId column);

}  // namespace kote
