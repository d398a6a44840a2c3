// Filter(Filter(in)) => Filter(in), with one term for each column that is tested on its own.
// Such a term is worked out once per dictionary entry, and a later term's column is read only for
// the rows that earlier terms kept.
#include <algorithm>

#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

/// What an expression reads: columns, and looked-up arrays.
struct Inputs {
  std::set<std::pair<ColumnId, const Array*>> all;
  bool has_strings = false;
};

Inputs inputs_of(const ExprPtr& term) {
  Inputs inputs;
  walk(term, [&](const ExprPtr& part) {
    if (!part->is_column() && !part->is_lookup()) return true;
    inputs.all.emplace(part->column, part->array.get());
    inputs.has_strings |= part->type.is_string();
    return false;
  });
  return inputs;
}

}  // namespace

std::optional<Plan> fuse_filters(const Plan& plan) {
  const auto* filter = plan.as<Filter>();
  if (filter == nullptr) return std::nullopt;
  const auto* below = plan.input().as<Filter>();
  std::vector<ExprPtr> terms = below != nullptr ? below->terms : std::vector<ExprPtr>();
  terms.insert(terms.end(), filter->terms.begin(), filter->terms.end());

  struct Group {
    Inputs inputs;
    std::vector<ExprPtr> terms;
    bool can_fail;
  };
  std::vector<Group> groups;
  std::vector<ExprPtr> before;
  for (const ExprPtr& whole : terms) {
    before.push_back(nullptr);  // Marks a term's start.
    for (const ExprPtr& term : split_conjunction(whole)) {
      Inputs inputs = inputs_of(term);
      auto group = std::ranges::find_if(groups, [&](const Group& g) {
        return !g.can_fail && !term->can_fail && g.inputs.all == inputs.all;
      });
      if (group == groups.end())
        group = groups.insert(group, {std::move(inputs), {}, term->can_fail});
      if (std::ranges::find(group->terms, term) == group->terms.end()) group->terms.push_back(term);
      before.push_back(term);
    }
  }
  // Text costs the most to read and to compare. A term that can fail stays behind all earlier ones.
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    return group.can_fail ? 2 : static_cast<int>(group.inputs.has_strings);
  });

  Filter fused;
  std::vector<ExprPtr> after;
  for (const Group& group : groups) {
    fused.terms.push_back(connected("and", group.terms));
    after.push_back(nullptr);
    after.insert(after.end(), group.terms.begin(), group.terms.end());
  }
  if (below != nullptr) return plan.input().input().then(std::move(fused));
  if (before == after) return std::nullopt;
  return plan.input().then(std::move(fused));
}

}  // namespace kote
