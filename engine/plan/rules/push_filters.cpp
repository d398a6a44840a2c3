// Moves a filter below a sort and into each input of a concatenation; and, term by term, into the
// side of a join that it looks at, below an aggregate or a window whose keys alone it tests, and
// below an unnest. None of these changes the order of the survivors.
#include <algorithm>

#include "plan/rules/rules.h"
#include "plan/terms.h"

namespace kote {
namespace {

std::optional<Plan> push_into_join(const Filter& filter, const Plan& joined) {
  const Join& join = *joined.as<Join>();
  if (join.kind == JoinKind::kFull) return std::nullopt;
  const bool keeps_left_rows = join.kind == JoinKind::kLeft || join.kind == JoinKind::kFirst;
  const ColumnSet right_columns = columns_of(join.right_columns);
  const auto is_right = [&](ColumnId column) { return right_columns.contains(column); };
  Terms left;
  Terms right;
  Terms above;
  for (const ExprPtr& term : terms_of(filter.terms)) {
    const ColumnSet columns = columns_of(term);
    const bool is_shielded = term->can_fail && !(keeps_left_rows && above.empty());
    if (!is_shielded && std::ranges::none_of(columns, is_right)) {
      left.push_back(term);
    } else if (!is_shielded && join.kind == JoinKind::kInner &&
               std::ranges::all_of(columns, is_right)) {
      right.push_back(term);
    } else {
      above.push_back(term);
    }
  }
  if (left.empty() && right.empty()) return std::nullopt;
  return filtered(joined.with_inputs({filtered(joined.input(), std::move(left)),
                                      filtered(joined.inputs().back(), std::move(right))}),
                  std::move(above));
}

/// Takes out of `terms` those that cannot fail and that `may_move`.
Terms take_terms(Terms& terms, const std::function<bool(const ExprPtr&)>& may_move) {
  const auto rest = std::ranges::stable_partition(
      terms, [&](const ExprPtr& term) { return term->can_fail || !may_move(term); });
  Terms taken(rest.begin(), rest.end());
  terms.erase(rest.begin(), rest.end());
  return taken;
}

std::optional<Plan> push_below_aggregate(const Filter& filter, const Plan& grouped) {
  const Aggregate& aggregate = *grouped.as<Aggregate>();
  if (aggregate.keys.empty()) return std::nullopt;
  const ColumnSet keys = exact_keys(aggregate);
  Terms above = terms_of(filter.terms);
  Terms below = take_terms(above, [&](const ExprPtr& term) {
    // So few keys are missing that it is cheaper to test the groups than the rows.
    const bool drops_missing = term->calls("not") && term->arguments.front()->calls("is_missing");
    return !drops_missing && reads_only(term, keys);
  });
  if (below.empty()) return std::nullopt;
  Rewriter substitute = inline_definitions({aggregate.keys});
  for (ExprPtr& term : below) term = substitute(term);
  return filtered(grouped.with_inputs({filtered(grouped.input(), below)}), above);
}

std::optional<Plan> push_below_window(const Filter& filter, const Plan& extended) {
  Window window = *extended.as<Window>();
  const auto is_kept = [](const WindowCall& call) { return call.slot && call.slot->is_filled(); };
  if (window.keys.empty() || std::ranges::any_of(window.calls, is_kept)) return std::nullopt;
  std::unordered_map<ExprPtr, ExprPtr> blanks;
  for (const ExprPtr& key : window.keys) {
    if (!key->type.is_float()) blanks[key] = literal(Vector::missing(key->type));
  }
  Rewriter without_keys = Rewriter::replacing(std::move(blanks));
  Terms above = terms_of(filter.terms);
  const Terms below = take_terms(
      above, [&](const ExprPtr& term) { return columns_of(without_keys(term)).empty(); });
  if (below.empty()) return std::nullopt;
  // The old slots are for the results of all rows.
  for (WindowCall& call : window.calls) call.slot = nullptr;
  return filtered(filtered(extended.input(), below).then(std::move(window)), above);
}

std::optional<Plan> push_below_unnest(const Filter& filter, const Plan& repeated) {
  const ColumnSet own = columns_of(repeated.input().columns());
  Terms above = terms_of(filter.terms);
  const Terms below = take_terms(above, [&](const ExprPtr& term) { return reads_only(term, own); });
  if (below.empty()) return std::nullopt;
  return filtered(repeated.with_inputs({filtered(repeated.input(), below)}), above);
}

}  // namespace

std::optional<Plan> push_filters(const Plan& plan) {
  const auto* filter = plan.as<Filter>();
  if (filter == nullptr) return std::nullopt;
  const Plan& below = plan.input();
  if (below.as<Join>() != nullptr) return push_into_join(*filter, below);
  if (below.as<Aggregate>() != nullptr) return push_below_aggregate(*filter, below);
  if (below.as<Window>() != nullptr) return push_below_window(*filter, below);
  if (below.as<Unnest>() != nullptr) return push_below_unnest(*filter, below);
  if (below.as<Sort>() == nullptr && below.as<Concat>() == nullptr) return std::nullopt;
  return below.map_inputs([&](const Plan& input) { return input.then(*filter); });
}

}  // namespace kote
