#include "plan/optimizer.h"

#include <algorithm>
#include <array>

#include "plan/rules/rules.h"
#include "plan/sharing.h"

namespace kote {
namespace {

struct Rule {
  std::string_view name;
  /// Applied to every node, until none of the rules in a row with it finds anything to change.
  std::optional<Plan> (*rewrite_node)(const Plan&) = nullptr;
  /// Applied once, to the root.
  Plan (*rewrite_plan)(const Plan&) = nullptr;
  /// Left out if the plan has no join.
  bool is_for_joins = false;
};

constexpr Rule for_joins(Rule rule) {
  rule.is_for_joins = true;
  return rule;
}

constexpr Rule kPruneColumns{.name = "prune_columns", .rewrite_plan = prune_columns};
constexpr Rule kDeferProjections{.name = "defer_projections", .rewrite_node = defer_projections};
constexpr Rule kPushFilters{.name = "push_filters", .rewrite_node = push_filters};
constexpr Rule kFuseFilters{.name = "fuse_filters", .rewrite_node = fuse_filters};
constexpr Rule kPushJoinConditions{.name = "push_join_conditions",
                                   .rewrite_node = push_join_conditions};

constexpr std::array kRules{
    Rule{.name = "reuse_cached_rows", .rewrite_plan = reuse_cached_rows},
    kPruneColumns,
    for_joins({.name = "simplify_outer_joins", .rewrite_plan = simplify_outer_joins}),
    kDeferProjections,
    for_joins({.name = "factor_disjunctions", .rewrite_node = factor_disjunctions}),
    for_joins(kPushJoinConditions),
    kPushFilters,
    for_joins({.name = "find_join_keys", .rewrite_node = find_join_keys}),
    kFuseFilters,
    Rule{.name = "merge_sorts", .rewrite_node = merge_sorts},
    Rule{.name = "number_rows_in_scan", .rewrite_node = number_rows_in_scan},
    Rule{.name = "push_limits", .rewrite_node = push_limits},
    Rule{.name = "top_k", .rewrite_node = top_k},
    kPruneColumns,

    for_joins({.name = "free_row_order", .rewrite_plan = free_row_order}),
    for_joins({.name = "derive_filters", .rewrite_plan = derive_filters}),
    for_joins(kPruneColumns),
    for_joins({.name = "order_joins", .rewrite_plan = order_joins}),
    for_joins({.name = "carry_constants", .rewrite_plan = carry_constants}),
    for_joins(kDeferProjections),
    for_joins(kPushJoinConditions),
    for_joins(kPushFilters),
    for_joins(kFuseFilters),
    for_joins(kPruneColumns),
    for_joins({.name = "start_from_few_rows", .rewrite_plan = start_from_few_rows}),

    for_joins({.name = "find_join_ranges", .rewrite_node = find_join_ranges}),
    Rule{.name = "top_k_per_group", .rewrite_node = top_k_per_group},
    Rule{.name = "fetch_late", .rewrite_node = fetch_late},
    Rule{.name = "fetch_few_rows", .rewrite_node = fetch_few_rows},
    Rule{.name = "skip_by_statistics", .rewrite_node = skip_by_statistics},
    Rule{.name = "share_subexpressions", .rewrite_plan = share_subexpressions},
    Rule{.name = "reuse_sort_keys", .rewrite_node = reuse_sort_keys},
    Rule{.name = "merge_windows", .rewrite_node = merge_windows},
    kPruneColumns,
};

/// Rewrites from the leaves up, and again wherever a rule has made new nodes.
class NodeRewriter {
 public:
  explicit NodeRewriter(std::vector<Rule> rules) : rules_(std::move(rules)) {}

  Plan operator()(const Plan& original) {
    if (const auto found = done_.find(original.identity()); found != done_.end()) {
      return found->second.result;
    }
    Plan plan = original.map_inputs(*this);
    for (const Rule& rule : rules_) {
      if (const std::optional<Plan> rewritten = rule.rewrite_node(plan)) {
        plan = (*this)(*rewritten);
        break;
      }
    }
    done_.emplace(original.identity(), Visit{original, plan});
    done_.emplace(plan.identity(), Visit{plan, plan});
    return plan;
  }

 private:
  struct Visit {
    Plan original;  // Held so that its identity is not reused.
    Plan result;
  };

  std::vector<Rule> rules_;
  std::unordered_map<const void*, Visit> done_;
};

bool has_join(const Plan& plan) {
  return plan.as<Join>() != nullptr || std::ranges::any_of(plan.inputs(), has_join);
}

Plan apply_rules(Plan plan, const Switches& disabled) {
  const bool joins = has_join(plan);
  std::vector<Rule> node_rules;
  for (const Rule& rule : kRules) {
    if (rule.is_for_joins && !joins) continue;
    const bool is_on = !disabled.contains(rule.name);
    if (rule.rewrite_node != nullptr) {
      if (is_on) node_rules.push_back(rule);
      continue;
    }
    if (!node_rules.empty()) plan = NodeRewriter(std::exchange(node_rules, {}))(plan);
    if (is_on) plan = rule.rewrite_plan(plan);
  }
  check_plan(plan);
  return plan;
}

}  // namespace

std::vector<std::string_view> rule_names() {
  std::vector<std::string_view> names;
  for (const Rule& rule : kRules) {
    if (std::ranges::find(names, rule.name) == names.end()) names.push_back(rule.name);
  }
  return names;
}

Plan optimize(const Plan& plan, const Switches& disabled) {
  const auto apply = [&](const Plan& whole) { return apply_rules(whole, disabled); };
  check_plan(plan);
  return apply(resolve_sharing(plan, apply));
}

}  // namespace kote
