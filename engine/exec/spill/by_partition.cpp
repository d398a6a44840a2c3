#include "exec/spill/by_partition.h"

#include <algorithm>

#include "column/concat.h"
#include "exec/aggregate/aggregate.h"
#include "exec/join/key_filter.h"
#include "exec/spill/hash_partitions.h"
#include "exec/spill/merge.h"
#include "exec/spill/partition_source.h"
#include "exec/spill/spool.h"
#include "exec/weight.h"
#include "exec/window/window.h"
#include "plan/aggregate_functions.h"
#include "plan/build.h"

namespace kote {
namespace {

/// Writes the `columns` of each partition's result. With a `position`, by which each result is
/// sorted, they are merged; otherwise they follow one another.
SpilledRows gather_results(size_t count, const OpenPartition& open,
                           const std::vector<ExprPtr>& columns, const ExprPtr& position, Run& run) {
  SpillLayout layout;
  SpilledRows rows;
  for (const ExprPtr& column : columns) rows.fields.push_back(layout.field_of(column));
  const auto space = std::make_shared<SpillSpace>();
  if (position) {
    const MergeKey key{layout.field_of(position)};
    std::vector<SegmentTablePtr> runs(count);
    run.parallel_for(count, [&](size_t partition) {
      runs[partition] = spool(*open(partition, layout.values()), layout, space, run);
    });
    rows.table = merge_runs(std::move(runs), {key}, run);
  } else {
    Pipeline all(partition_source(count, open, columns, SIZE_MAX), columns, run);
    rows.table = spool(all, layout, space, run);
  }
  rows.rows = {0, rows.table->num_rows()};
  return rows;
}

/// Those columns of `input` that `used` has.
std::vector<ExprPtr> used_columns(const Plan& input, const ColumnSet& used) {
  std::vector<ExprPtr> columns = input.columns();
  std::erase_if(columns, [&](const ExprPtr& column) { return !used.contains(column->column); });
  return columns;
}

/// Missing where `value` is, and far smaller if that is text.
ExprPtr presence_of(const ExprPtr& value) {
  if (!value->type.is_string()) return value;
  return call("if_else", {call("is_missing", {value}), literal(Vector::missing(kBoolType)),
                          literal(Vector::constant<uint8_t>(kBoolType, 1))});
}

/// `left` without most of the rows that match nothing, if the right keys fit in memory. Those are
/// the first field.
Plan narrowed_left(Plan left, const Join& join, const HashPartitions& right, Run& run) {
  const Type type = join.right_keys.front()->type;
  const bool drops_unmatched = join.kind == JoinKind::kInner || join.kind == JoinKind::kSemi;
  if (!drops_unmatched || type.is_string() || !run.settings().is_on(kFilterByJoinKeys) ||
      right.num_rows() == 0 || !operator_room(run).allows(right.num_rows() * 3 * type.width())) {
    return left;
  }
  std::vector<Vector> pieces;
  for (size_t partition = 0; partition < right.count(); ++partition) {
    run.check_stop();
    const SegmentTable& table = right.table(partition);
    table.read_pieces(0, {0, table.num_rows()}, pieces);
  }
  return filter_by_keys(left, join.left_keys.front(),
                        {.values = concat(type, std::move(pieces)), .is_lookup_costly = true}, run);
}

}  // namespace

SpilledRows aggregate_on_disk(Pipeline& input, const Aggregate& aggregate, Run& run) {
  SpillLayout layout;
  Aggregate within = aggregate;
  std::vector<ExprPtr> keys;
  std::vector<ExprPtr> results;
  for (Definition& key : within.keys) {
    keys.push_back(key.value = layout.add(key.value));
    results.push_back(key.column);
  }
  for (AggregateCall& each : within.calls) {
    const bool reads_values = aggregate_function(each.function).reads_values;
    for (ExprPtr& argument : each.arguments) {
      if (!argument->is_literal())
        argument = layout.add(reads_values ? argument : presence_of(argument));
    }
    results.push_back(each.column);
  }
  std::vector<ExprPtr> with_first = results;
  ExprPtr first;
  if (aggregate.keep_order) {
    within.calls.push_back(bind_aggregate({{}, "min", {layout.add_position()}}));
    first = with_first.emplace_back(within.calls.back().column);
  }

  const HashPartitions partitions(input, layout, keys, PartitionLoad{bytes_per_group(within)}, run);
  run.progress().expect(partitions.num_rows());
  const auto open = [&](size_t partition, std::vector<ExprPtr> outputs) {
    Columns groups = aggregate_rows(partitions.rows_of(partition), within, run);
    return std::make_unique<Pipeline>(scan(with_first, std::move(groups)), std::move(outputs), run);
  };
  return gather_results(partitions.count(), open, results, first, run);
}

SpilledRows window_on_disk(const Plan& plan, Pipeline& input, size_t work_per_row, Run& run) {
  Window within = *plan.as<Window>();
  SpillLayout layout(used_columns(plan.input(), columns_of(plan.columns())));
  within.keys = layout.add_all(within.keys);
  for (WindowCall& each : within.calls) {
    each.slot = nullptr;
    for (ExprPtr& argument : each.arguments) {
      if (!argument->is_literal()) argument = layout.add(argument);
    }
  }
  const ExprPtr position = layout.add_position();

  const HashPartitions partitions(input, layout, within.keys, PartitionLoad{work_per_row}, run);
  run.progress().expect(3 * partitions.num_rows());
  const auto open = [&](size_t partition, std::vector<ExprPtr> outputs) {
    const Plan rows = window_in_memory(partitions.rows_of(partition).then(within), run);
    return std::make_unique<Pipeline>(rows, std::move(outputs), run);
  };
  return gather_results(partitions.count(), open, plan.columns(), position, run);
}

Probe join_on_disk(const Plan& plan, std::span<const ExprPtr> wanted, std::unique_ptr<Intake> right,
                   Run& run) {
  const Join& join = *plan.as<Join>();
  const size_t num_equal_keys = join.right_keys.size() - (join.as_of ? 1 : 0);
  ColumnSet used = columns_of(wanted);
  if (join.residual) used.merge(columns_of(join.residual));
  Join within = join;
  within.starts_left = false;
  within.right_columns = used_columns(plan.inputs().back(), columns_of(wanted));

  SpillLayout left_layout(used_columns(plan.input(), used));
  within.left_keys = left_layout.add_all(join.left_keys);
  const ExprPtr position = join.any_order ? nullptr : left_layout.add_position();
  SpillLayout right_layout;
  within.right_keys = right_layout.add_all(join.right_keys);
  right_layout.add_all(used_columns(plan.inputs().back(), used));
  const auto rights = std::make_shared<const HashPartitions>(
      right->pipeline(), right_layout, std::span(within.right_keys).first(num_equal_keys),
      PartitionLoad{kJoinBytesPerRow, row_width(left_layout.columns())}, run);
  right = nullptr;

  const auto lefts = [&] {
    Pipeline left(narrowed_left(plan.input(), join, *rights, run), left_layout.values(), run);
    return std::make_shared<const HashPartitions>(left, left_layout,
                                                  std::span(within.left_keys).first(num_equal_keys),
                                                  rights->fanouts(), run);
  }();

  run.progress().expect(lefts->num_rows() + rights->num_rows());
  const auto open = [lefts, rights, within, &run](size_t partition, std::vector<ExprPtr> outputs) {
    const Plan pair(within, {lefts->rows_of(partition), rights->rows_of(partition)});
    return std::make_unique<Pipeline>(pair, join_in_memory(pair, run), std::move(outputs), run);
  };
  const std::vector<ExprPtr> columns(wanted.begin(), wanted.end());
  if (position)
    return {.input =
                scan_held(columns, gather_results(lefts->count(), open, columns, position, run))};
  const bool repeats = join.kind == JoinKind::kInner || join.kind == JoinKind::kLeft;
  return {.input = plan.input(),
          .source = partition_source(lefts->count(), open, columns,
                                     repeats ? SIZE_MAX : lefts->num_rows())};
}

}  // namespace kote
