#include "exec/join/rewrites.h"

#include "column/gather.h"
#include "exec/execute.h"
#include "exec/intake.h"
#include "exec/join/key_filter.h"
#include "exec/join/key_lookup.h"
#include "plan/build.h"

namespace kote {
namespace {

/// The same match, looked for from the other side.
Join mirrored(Join join, JoinKind kind) {
  std::swap(join.left_keys, join.right_keys);
  join.kind = kind;
  join.right_columns.clear();
  join.starts_left = false;
  return join;
}

}  // namespace

Plan split_full_join(const Plan& plan, Run& run) {
  const Plan left = held_scan(plan.input(), run);
  const Plan right = held_scan(plan.inputs().back(), run);
  Join join = *plan.as<Join>();
  const ColumnSet right_columns = columns_of(join.right_columns);
  Project padding;
  for (const ExprPtr& column : plan.columns()) {
    padding.definitions.push_back({column, right_columns.contains(column->column)
                                               ? column
                                               : literal(Vector::missing(column->type))});
  }
  // Computed now, so that the size of the whole is known before any of it is written.
  const Plan unmatched =
      held_scan(Plan(mirrored(join, JoinKind::kAnti), {right, left}), run).then(std::move(padding));
  join.kind = JoinKind::kLeft;
  return Plan(Concat{plan.columns()}, {Plan(std::move(join), {left, right}), unmatched});
}

Plan start_from_left(const Plan& plan, Run& run) {
  const Join& join = *plan.as<Join>();
  const Plan left = held_scan(plan.input(), run);
  const std::optional<Columns> fitted = Intake(left, join.left_keys, run).try_collect(0);
  Plan right = plan.inputs().back();
  if (!fitted) return plan.with_inputs({left, right});
  const Columns& keys = *fitted;
  if (keys.num_rows == 0) return plan.with_inputs({left, without_rows(right)});
  for (size_t i = 0; i < join.right_keys.size(); ++i) {
    Columns key{keys.num_rows, {flatten(keys.vectors[i])}};
    if (!join.matches_missing) drop_missing_keys(key, 1);
    right = filter_by_keys(right, join.right_keys[i],
                           {.values = key.vectors.front(), .is_lookup_costly = true}, run);
  }
  return plan.with_inputs({left, right});
}

Plan without_rows(const Plan& plan) {
  Columns none;
  for (const ExprPtr& column : plan.columns())
    none.vectors.push_back(Vector::allocate(column->type, 0));
  return scan(plan.columns(), std::move(none));
}

}  // namespace kote
