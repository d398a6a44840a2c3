// A tree of partial aggregates: level k has a state for each 2^k rows, and a range merges at most
// two states of each level. Nothing is subtracted, so it serves every aggregate, and a value that
// has left a frame leaves no error behind.
#include <algorithm>
#include <deque>
#include <numeric>

#include "exec/aggregate/states.h"
#include "exec/collect.h"
#include "exec/frames/frames.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

/// States to merge from a level, and the results to merge them into.
struct Merges {
  std::vector<uint32_t> from;
  std::vector<uint32_t> to;

  void add(size_t source, size_t target) {
    from.push_back(static_cast<uint32_t>(source));
    to.push_back(static_cast<uint32_t>(target));
  }
};

class FrameTree {
 public:
  FrameTree(AggregateCall call, std::span<const Vector> values, size_t num_rows, size_t longest,
            Run& run)
      : node_{.keys = {{call.column, call.column}}, .calls = {std::move(call)}}, run_(run) {
    AggregateStates& leaves = levels_.emplace_back(layout_);
    leaves.grow_to(num_rows);
    for (size_t begin = 0; begin < num_rows; begin += run.settings().batch_rows) {
      run.check_stop();
      add_leaves(leaves, values, {begin, std::min(num_rows, begin + run.settings().batch_rows)});
    }
    leaves.seal();
    for (size_t size = num_rows / 2; size > 0 && (size_t{1} << levels_.size()) <= longest;
         size /= 2) {
      run.check_stop();
      Merges pairs;
      for (size_t child = 0; child < 2 * size; ++child) pairs.add(child, child / 2);
      const AggregateStates& below = levels_.back();
      AggregateStates& level = levels_.emplace_back(layout_);
      level.grow_to(size);
      level.merge(below, pairs.from, pairs.to.data());
      level.seal();
    }
  }

  /// `ranges` has as many for each result, one result after another.
  Vector aggregate(std::vector<RowRange> ranges, size_t num_results) const {
    const size_t per_result = ranges.size() / num_results;
    AggregateStates results(layout_);
    results.grow_to(num_results);
    for (const AggregateStates& level : levels_) {
      Merges merges;
      const bool is_top = &level == &levels_.back();
      for (size_t i = 0; i < ranges.size(); ++i) {
        auto& [begin, end] = ranges[i];
        while (begin < end && (is_top || begin % 2 != 0)) merges.add(begin++, i / per_result);
        if (begin < end && end % 2 != 0) merges.add(--end, i / per_result);
        begin /= 2;
        end /= 2;
      }
      results.merge(level, merges.from, merges.to.data());
    }
    return results.finish(run_).front();
  }

 private:
  void add_leaves(AggregateStates& leaves, std::span<const Vector> values, RowRange rows) const {
    const std::vector<ExprPtr>& arguments = node_.calls.front().arguments;
    const std::function<Vector(const ExprPtr&)> value_of = [&](const ExprPtr& expr) {
      const auto given = std::ranges::find(arguments, expr);
      if (given != arguments.end())
        return values[given - arguments.begin()].slice(rows.begin, rows.size());
      std::vector<Vector> operands;
      for (const ExprPtr& operand : expr->arguments) operands.push_back(value_of(operand));
      return evaluate(*expr, operands);
    };
    Vector input;
    const auto column = [&](size_t index) -> const Vector& {
      return input = value_of(layout_.inputs[index]);
    };
    const Vector groups = Vector::allocate(Type{Kind::kUInt32}, rows.size());
    std::iota(groups.data<uint32_t>(), groups.data<uint32_t>() + rows.size(), rows.begin);
    const auto positions = [&] {
      return Vector::sequence(static_cast<int64_t>(rows.begin), rows.size());
    };
    leaves.add({rows.size(), column, positions}, groups, true);
  }

  Aggregate node_;
  AggregateLayout layout_{node_};
  std::deque<AggregateStates> levels_;
  Run& run_;
};

}  // namespace

Vector aggregate_frames(const WindowCall& call, std::span<const Vector> arguments, Run& run) {
  AggregateCall inner = framed_aggregate(call);
  for (ExprPtr& argument : inner.arguments) argument = new_column("", argument->type);
  const std::span values = arguments.first(inner.arguments.size());
  const Frames frames(arguments.subspan(values.size()));
  if (inner.function.starts_with("quantile")) return frame_quantiles(call, values[0], frames, run);
  const size_t size = frames.size();
  size_t longest = 1;
  for (size_t index = 0; index < frames.num_ranges(); ++index) {
    for (size_t row = 0; row < size; ++row)
      longest = std::max(longest, frames.range(row, index).size());
  }
  const size_t step = run.settings().batch_rows;
  const FrameTree tree(std::move(inner), values, size, longest, run);
  std::vector<Vector> parts((size + step - 1) / step);
  run.parallel_for(parts.size(), [&](size_t part) {
    const RowRange rows{part * step, std::min(size, (part + 1) * step)};
    std::vector<RowRange> ranges;
    for (size_t row = rows.begin; row < rows.end; ++row) frames.append(row, ranges);
    parts[part] = tree.aggregate(std::move(ranges), rows.size());
  });
  return concat_in_parallel(call.column->type, std::move(parts), run);
}

}  // namespace kote
