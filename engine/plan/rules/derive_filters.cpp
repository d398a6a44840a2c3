// Gives each table below a join what a term that must stay above it implies of that table alone:
// from (a.x = 1 and b.y = 2) or (a.x = 3 and b.y = 4), that a.x = 1 or a.x = 3. A term that can
// fail goes down as a copy that cannot.
#include "expr/evaluator.h"
#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

/// Null if `term` implies nothing of `columns`.
ExprPtr implied_of(const ExprPtr& term, const ColumnSet& columns, size_t levels_left = 4) {
  if (reads_only(term, columns)) return reads_any(term, columns) ? term : nullptr;
  const bool is_or = term->calls("or");
  if (levels_left == 0 || (!is_or && !term->calls("and"))) return nullptr;
  std::vector<ExprPtr> parts;
  for (const ExprPtr& operand : operands_of(is_or ? "or" : "and", term)) {
    if (ExprPtr part = implied_of(operand, columns, levels_left - 1)) {
      parts.push_back(std::move(part));
    } else if (is_or) {
      return nullptr;
    }
  }
  return parts.empty() ? nullptr : connected(is_or ? "or" : "and", parts);
}

/// `term`, but true of every row of a batch in which it fails.
ExprPtr unless_failing(const ExprPtr& term) {
  if (!term->can_fail) return term;
  const Evaluator evaluate(term, [](const ExprPtr& part) { return !part->can_fail; });
  const auto kernel = [evaluate](Arguments in, const Type& type) {
    try {
      return evaluate(in, in.front().size());
    } catch (const DataError&) {
      return Vector::constant<uint8_t>(type, 1, in.front().size());
    }
  };
  return call(std::make_shared<const Function>(
                  Function{.name = "may_pass",
                           .result_type = [](ArgumentTypes) { return kBoolType; },
                           .kernel = kernel,
                           .reads_masks = true}),
              evaluate.inputs());
}

Plan with_implied(const Plan& plan, const ExprPtr& whole) {
  const ExprPtr term = implied_of(whole, columns_of(plan.columns()));
  if (!term || term->depth > kMaxDepth) return plan;
  if (const auto* project = plan.as<Project>())
    return plan.with_inputs({with_implied(plan.input(), inline_definitions(*project)(term))});
  if (plan.as<Filter>() != nullptr && plan.input().as<Join>() != nullptr)
    return plan.with_inputs({with_implied(plan.input(), term)});
  const auto* join = plan.as<Join>();
  if (join == nullptr) return plan.then(Filter{{unless_failing(term)}});
  if (join->kind == JoinKind::kFull) return plan;
  const Plan& right = plan.inputs().back();
  return plan.with_inputs({with_implied(plan.input(), term),
                           join->kind == JoinKind::kInner ? with_implied(right, term) : right});
}

}  // namespace

Plan derive_filters(const Plan& root) {
  std::vector<Plan> inputs;
  for (const Plan& input : root.inputs()) inputs.push_back(derive_filters(input));
  if (const auto* filter = root.as<Filter>();
      filter != nullptr && inputs[0].as<Join>() != nullptr) {
    for (const ExprPtr& term : terms_of(filter->terms)) inputs[0] = with_implied(inputs[0], term);
  }
  if (const auto* join = root.as<Join>();
      join != nullptr && join->kind != JoinKind::kFull && !join->as_of) {
    for (const ExprPtr& term : terms_of(join->residual)) {
      if (join->kind == JoinKind::kSemi) inputs[0] = with_implied(inputs[0], term);
      inputs[1] = with_implied(inputs[1], term);
    }
  }
  return root.with_inputs(std::move(inputs));
}

}  // namespace kote
