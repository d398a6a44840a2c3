// (a and b) or (a and c) => a and (b or c), in a filter or a residual. The common terms can then be
// pushed down, or become a join's keys.
#include <algorithm>

#include "expr/interning.h"
#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

/// Just `term` if its alternatives have nothing in common.
Terms factored(const ExprPtr& term) {
  if (!term->calls("or")) return {term};
  const std::vector<ExprPtr> wholes = alternatives_of(term);
  if (std::ranges::none_of(wholes, [](const ExprPtr& whole) { return whole->calls("and"); }))
    return {term};
  Rewriter intern = interning();
  std::vector<Terms> alternatives;
  alternatives.reserve(wholes.size());
  for (const ExprPtr& whole : wholes) alternatives.push_back(split_conjunction(intern(whole)));
  Terms common = alternatives.front();
  std::erase_if(common, [&](const ExprPtr& each) {
    const auto lacks = [&](const Terms& terms) { return std::ranges::count(terms, each) == 0; };
    return each->can_fail || std::ranges::any_of(alternatives, lacks);
  });
  if (common.empty()) return {term};

  std::vector<ExprPtr> remainders;
  for (Terms& terms : alternatives) {
    std::erase_if(terms,
                  [&](const ExprPtr& each) { return std::ranges::count(common, each) != 0; });
    if (terms.empty()) return common;
    remainders.push_back(connected("and", terms));
  }
  common.push_back(connected("or", remainders));
  return common;
}

std::optional<Terms> factored(const Terms& terms) {
  Terms all;
  for (const ExprPtr& term : terms) {
    for (ExprPtr& factor : factored(term)) all.push_back(std::move(factor));
  }
  return all == terms ? std::nullopt : std::optional(all);
}

}  // namespace

std::optional<Plan> factor_disjunctions(const Plan& plan) {
  if (const auto* filter = plan.as<Filter>()) {
    if (std::optional<Terms> terms = factored(terms_of(filter->terms)))
      return filtered(plan.input(), std::move(*terms));
  } else if (const auto* join = plan.as<Join>()) {
    if (const std::optional<Terms> terms = factored(terms_of(join->residual))) {
      Join changed = *join;
      changed.residual = condition_of(*terms);
      return plan.with_op(std::move(changed));
    }
  }
  return std::nullopt;
}

}  // namespace kote
