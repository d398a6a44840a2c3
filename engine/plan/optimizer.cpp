#include "plan/optimizer.h"

#include <algorithm>
#include <array>

#include "plan/rules/rules.h"

namespace kote {
namespace {

struct Rule {
  std::string_view name;
  /// Applied to every node, until none of the rules in a row with it finds anything to change.
  std::optional<Plan> (*rewrite_node)(const Plan&) = nullptr;
  /// Applied once, to the root.
  Plan (*rewrite_plan)(const Plan&) = nullptr;
};

constexpr std::array kRules{
    Rule{.name = "reuse_cached_rows", .rewrite_plan = reuse_cached_rows},
    Rule{.name = "prune_columns", .rewrite_plan = prune_columns},
    Rule{.name = "defer_projections", .rewrite_node = defer_projections},
    Rule{.name = "push_filters", .rewrite_node = push_filters},
    Rule{.name = "fuse_filters", .rewrite_node = fuse_filters},
    Rule{.name = "merge_sorts", .rewrite_node = merge_sorts},
    Rule{.name = "number_rows_in_scan", .rewrite_node = number_rows_in_scan},
    Rule{.name = "push_limits", .rewrite_node = push_limits},
    Rule{.name = "top_k", .rewrite_node = top_k},
    Rule{.name = "prune_columns", .rewrite_plan = prune_columns},
    Rule{.name = "top_k_per_group", .rewrite_node = top_k_per_group},
    Rule{.name = "fetch_late", .rewrite_node = fetch_late},
    Rule{.name = "fetch_few_rows", .rewrite_node = fetch_few_rows},
    Rule{.name = "skip_by_statistics", .rewrite_node = skip_by_statistics},
    Rule{.name = "share_subexpressions", .rewrite_plan = share_subexpressions},
    Rule{.name = "merge_windows", .rewrite_node = merge_windows},
    Rule{.name = "prune_columns", .rewrite_plan = prune_columns},
};

/// Rewrites from the leaves up, and again wherever a rule has made new nodes.
class NodeRewriter {
 public:
  explicit NodeRewriter(std::vector<Rule> rules) : rules_(std::move(rules)) {}

  Plan operator()(const Plan& original) {
    if (const auto found = done_.find(original.identity()); found != done_.end()) {
      return found->second.result;
    }
    std::vector<Plan> inputs;
    for (const Plan& input : original.inputs()) inputs.push_back((*this)(input));
    Plan plan = original.with_inputs(std::move(inputs));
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

}  // namespace

std::vector<std::string_view> rule_names() {
  std::vector<std::string_view> names;
  for (const Rule& rule : kRules) {
    if (std::ranges::find(names, rule.name) == names.end()) names.push_back(rule.name);
  }
  return names;
}

Plan optimize(const Plan& plan, const Switches& disabled) {
  check_plan(plan);
  Plan result = plan;
  std::vector<Rule> node_rules;
  for (const Rule& rule : kRules) {
    const bool is_on = !disabled.contains(rule.name);
    if (rule.rewrite_node != nullptr) {
      if (is_on) node_rules.push_back(rule);
      continue;
    }
    if (!node_rules.empty()) result = NodeRewriter(std::exchange(node_rules, {}))(result);
    if (is_on) result = rule.rewrite_plan(result);
  }
  check_plan(result);
  return result;
}

}  // namespace kote
