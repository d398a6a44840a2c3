// Where one side of a join compares a key with constants, the other side does too.
#include <algorithm>

#include "expr/interning.h"
#include "plan/key_tests.h"
#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

/// A term that is true of every row, and depends on `value` alone.
struct Fact {
  ExprPtr value;
  ExprPtr term;

  Fact about(const ExprPtr& other) const {
    return {other, Rewriter::replacing({{value, other}})(term)};
  }
};

using Facts = std::vector<Fact>;

std::optional<Fact> comparison_with_constants(const ExprPtr& term) {
  const auto calls = [&](std::string_view name) { return term->calls(name); };
  if (term->can_fail) return std::nullopt;
  if (calls("is_in")) return Fact{term->arguments.front(), term};
  if (std::ranges::none_of(std::array{"eq", "lt", "le", "gt", "ge"}, calls)) return std::nullopt;
  if (term->arguments.back()->is_literal()) return Fact{term->arguments.front(), term};
  if (term->arguments.front()->is_literal()) return Fact{term->arguments.back(), term};
  return std::nullopt;
}

Facts facts_through(const std::vector<Definition>& definitions, const Facts& below) {
  Facts facts;
  for (const Fact& fact : below) {
    for (const auto& [column, value] : definitions) {
      if (are_equal(value, fact.value)) facts.push_back(fact.about(column));
    }
  }
  return facts;
}

/// Imposes on `key` of `plan` what `facts` say of `source`, and returns that.
Facts carry(const Facts& facts, const ExprPtr& source, Plan& plan, const ExprPtr& key) {
  Facts carried;
  for (const Fact& fact : facts) {
    if (!are_equal(fact.value, source)) continue;
    plan = with_key_test(plan, key, [&](const KeyPlace& at) { return fact.about(at.key).term; });
    carried.push_back(fact.about(key));
  }
  return carried;
}

Facts carry_across(const Join& join, std::vector<Plan>& sides, const std::vector<Facts>& known) {
  if (join.kind == JoinKind::kFull) return {};
  Facts facts = known.front();
  const auto add = [&](const Facts& more) { facts.insert(facts.end(), more.begin(), more.end()); };
  const bool is_inner = join.kind == JoinKind::kInner;
  if (is_inner) add(known.back());
  for (size_t i = 0; i < join.left_keys.size() && !join.as_of; ++i) {
    const Facts of_right = carry(known[0], join.left_keys[i], sides[1], join.right_keys[i]);
    if (is_inner) add(of_right);
    if (is_inner || join.kind == JoinKind::kSemi)
      add(carry(known[1], join.right_keys[i], sides[0], join.left_keys[i]));
  }
  return facts;
}

Plan carry_below(const Plan& plan, Facts& facts) {
  std::vector<Plan> inputs;
  std::vector<Facts> known(plan.inputs().size());
  for (const Plan& input : plan.inputs())
    inputs.push_back(carry_below(input, known[inputs.size()]));
  if (const auto* join = plan.as<Join>()) {
    facts = carry_across(*join, inputs, known);
  } else if (const auto* project = plan.as<Project>()) {
    facts = facts_through(project->definitions, known.front());
  } else if (const auto* aggregate = plan.as<Aggregate>()) {
    facts = facts_through(aggregate->keys, known.front());
  } else if (const auto* filter = plan.as<Filter>()) {
    facts = std::move(known.front());
    for (const ExprPtr& term : terms_of(filter->terms)) {
      if (std::optional<Fact> fact = comparison_with_constants(term)) facts.push_back(*fact);
    }
  }
  return plan.with_inputs(std::move(inputs));
}

}  // namespace

Plan carry_constants(const Plan& root) {
  Facts facts;
  return carry_below(root, facts);
}

}  // namespace kote
