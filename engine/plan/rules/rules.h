// The optimizer's rules, each in the file of its name. optimizer.cpp gives their order.
//
// A rule may give a node more columns than it had, never fewer than are needed above it.
#pragma once

#include <optional>

#include "plan/plan.h"

namespace kote {

/// Beyond this many rows, a full sort is the better plan.
inline constexpr size_t kMaxTopKRows = size_t{1} << 17;

// Rules of one node. They return nothing where they do not apply.
std::optional<Plan> defer_projections(const Plan& plan);
std::optional<Plan> factor_disjunctions(const Plan& plan);
std::optional<Plan> fetch_few_rows(const Plan& plan);
std::optional<Plan> fetch_late(const Plan& plan);
std::optional<Plan> find_join_keys(const Plan& plan);
std::optional<Plan> find_join_ranges(const Plan& plan);
std::optional<Plan> fuse_filters(const Plan& plan);
std::optional<Plan> merge_sorts(const Plan& plan);
std::optional<Plan> merge_windows(const Plan& plan);
std::optional<Plan> number_rows_in_scan(const Plan& plan);
std::optional<Plan> push_filters(const Plan& plan);
std::optional<Plan> push_join_conditions(const Plan& plan);
std::optional<Plan> push_limits(const Plan& plan);
std::optional<Plan> reuse_sort_keys(const Plan& plan);
std::optional<Plan> skip_by_statistics(const Plan& plan);
std::optional<Plan> top_k(const Plan& plan);
std::optional<Plan> top_k_per_group(const Plan& plan);

// Rules of a whole plan.
Plan carry_constants(const Plan& root);
Plan derive_filters(const Plan& root);
Plan free_row_order(const Plan& root);
Plan order_joins(const Plan& root);
Plan prune_columns(const Plan& root);
Plan reuse_cached_rows(const Plan& root);
Plan share_subexpressions(const Plan& root);
Plan simplify_outer_joins(const Plan& root);
Plan start_from_few_rows(const Plan& root);

}  // namespace kote
