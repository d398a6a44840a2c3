#include "exec/join/rewrites.h"

#include "exec/execute.h"
#include "plan/build.h"

namespace kote {
namespace {

Plan computed(const Plan& plan, Run& run) { return scan(plan.columns(), execute(plan, run)); }

/// The same match, looked for from the other side.
Join mirrored(Join join, JoinKind kind) {
  std::swap(join.left_keys, join.right_keys);
  join.kind = kind;
  join.right_columns.clear();
  return join;
}

/// A guess that errs high, from the sizes of the tables.
size_t estimated_rows(const Plan& plan) {
  if (const std::optional<size_t> count = plan.row_count()) return *count;
  if (const auto* scan = plan.as<Scan>()) return scan->rows.size();
  const auto* join = plan.as<Join>();
  const bool follows_left =
      join != nullptr && (join->only_filters() || join->kind == JoinKind::kFirst);
  size_t total = 0;
  for (const Plan& input : std::span(plan.inputs()).first(follows_left ? 1 : plan.inputs().size()))
    total += estimated_rows(input);
  return plan.as<Limit>() != nullptr ? std::min(total, plan.as<Limit>()->count) : total;
}

}  // namespace

Plan split_full_join(const Plan& plan, Run& run) {
  const Plan left = computed(plan.input(), run);
  const Plan right = computed(plan.inputs().back(), run);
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
      computed(Plan(mirrored(join, JoinKind::kAnti), {right, left}), run).then(std::move(padding));
  join.kind = JoinKind::kLeft;
  return Plan(Concat{plan.columns()}, {Plan(std::move(join), {left, right}), unmatched});
}

Plan join_by_row_number(const Plan& plan, Run& run) {
  const Join& join = *plan.as<Join>();
  const Plan left = computed(plan.input(), run);
  const ExprPtr& row_number = left.as<Scan>()->row_number;
  Join inner = join;
  inner.kind = JoinKind::kInner;
  const ExprPtr left_row = new_column("#left", kInt64Type);
  Project passing{{{left_row, row_number}}};
  for (const ExprPtr& column : join.right_columns) passing.definitions.push_back({column, column});
  const Plan pairs = Plan(std::move(inner), {left, plan.inputs().back()}).then(std::move(passing));
  return Plan(Join{.kind = join.kind,
                   .left_keys = {row_number},
                   .right_keys = {left_row},
                   .right_columns = join.right_columns},
              {left, pairs});
}

Plan shrink_right_side(const Plan& plan, Run& run) {
  const Join& join = *plan.as<Join>();
  const Plan& right = plan.inputs().back();
  const size_t right_rows = estimated_rows(right);
  if (join.left_keys.empty() || join.as_of || right_rows < run.settings().morsel_rows ||
      estimated_rows(plan.input()) > right_rows / 8) {
    return plan;
  }
  const Plan left = computed(plan.input(), run);
  Join semi = mirrored(join, JoinKind::kSemi);
  semi.residual = nullptr;
  return Plan(join, {left, Plan(std::move(semi), {right, left})});
}

}  // namespace kote
