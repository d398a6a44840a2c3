// Moves a filter below a sort, into each input of a concatenation, and, term by term, into the
// side of a join that it looks at. None of these changes the order of the survivors.
#include <algorithm>

#include "plan/rules/rules.h"

namespace kote {
namespace {

std::optional<Plan> push_into_join(const Filter& filter, const Plan& joined) {
  const Join& join = *joined.as<Join>();
  if (join.kind == JoinKind::kFull) return std::nullopt;
  const ColumnSet right_columns = columns_of(join.right_columns);
  const auto is_right = [&](ColumnId column) { return right_columns.contains(column); };
  Filter left;
  Filter right;
  Filter above;
  for (const ExprPtr& whole : filter.terms) {
    for (const ExprPtr& term : split_conjunction(whole)) {
      const ColumnSet columns = columns_of(term);
      Filter* place = std::ranges::none_of(columns, is_right) ? &left : &above;
      if (place == &above && join.kind == JoinKind::kInner &&
          std::ranges::all_of(columns, is_right))
        place = &right;
      place->terms.push_back(term);
    }
  }
  if (left.terms.empty() && right.terms.empty()) return std::nullopt;
  const auto filtered = [](const Plan& plan, const Filter& by) {
    return by.terms.empty() ? plan : plan.then(by);
  };
  return filtered(
      joined.with_inputs({filtered(joined.input(), left), filtered(joined.inputs().back(), right)}),
      above);
}

}  // namespace

std::optional<Plan> push_filters(const Plan& plan) {
  const auto* filter = plan.as<Filter>();
  if (filter == nullptr) return std::nullopt;
  const Plan& below = plan.input();
  if (below.as<Join>() != nullptr) return push_into_join(*filter, below);
  if (below.as<Sort>() == nullptr && below.as<Concat>() == nullptr) return std::nullopt;
  std::vector<Plan> inputs;
  for (const Plan& input : below.inputs()) inputs.push_back(input.then(*filter));
  return below.with_inputs(std::move(inputs));
}

}  // namespace kote
