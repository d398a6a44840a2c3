#include "exec/join/probe.h"

#include <algorithm>

#include "column/cpu.h"
#include "column/gather.h"
#include "exec/execute.h"
#include "exec/join/as_of.h"
#include "exec/join/rewrites.h"
#include "exec/stopwatch.h"

namespace kote {
namespace {

ExprPtr row_literal(int64_t row) { return literal(Vector::constant(kInt64Type, row)); }

/// An int64 for each left row: what `lookup` finds for it, or -1.
ExprPtr find_key(std::shared_ptr<const KeyLookup> lookup, std::span<const ExprPtr> keys,
                 bool matches_missing) {
  const auto kernel = [lookup = std::move(lookup)](Arguments in, const Type& type) {
    std::vector<Vector> probe;
    for (const Vector& key : in) probe.push_back(flatten(key));
    const size_t size = probe.front().size();
    const Buffer rows = Buffer::of<uint32_t>(size);
    lookup->find(probe, rows.as<uint32_t>());
    Vector found = Vector::allocate(type, size);
    vectorized([](const int32_t* narrow, int64_t* __restrict wide,
                  size_t count) { std::copy_n(narrow, count, wide); },
               rows.as<int32_t>(), found.data<int64_t>(), size);
    return found;
  };
  ExprPtr found = call(std::make_shared<const Function>(
                           Function{.name = "find_key",
                                    .result_type = [](ArgumentTypes) { return kInt64Type; },
                                    .kernel = kernel,
                                    .reads_masks = true}),
                       {keys.begin(), keys.end()});
  for (size_t i = 0; !matches_missing && i < keys.size(); ++i) {
    found = call("if_else", {call("is_missing", {keys[i]}), row_literal(-1), found});
  }
  return found;
}

/// The first right row of each key, by the row that the key is known by.
ArrayPtr first_rows(const Matches& matches, size_t num_keys) {
  const Vector firsts = Vector::allocate(kInt64Type, num_keys);
  for (int64_t key = 0; std::cmp_less(key, num_keys); ++key) {
    const RowRange range = matches.range_of(key);
    firsts.data<int64_t>()[key] = range.size() == 0 ? -1 : int64_t{matches.rows()[range.begin]};
  }
  return std::make_shared<VectorArray>(firsts);
}

class JoinBuilder {
 public:
  JoinBuilder(const Plan& plan, Run& run) : plan_(plan), join_(*plan.as<Join>()), run_(run) {
    const Plan& right = plan.inputs().back();
    ColumnSet used = columns_of(join_.right_columns);
    if (join_.residual) used.merge(columns_of(join_.residual));
    std::vector<ExprPtr> values = join_.right_keys;
    for (const ExprPtr& column : right.columns()) {
      if (used.contains(column->column)) values.push_back(column);
    }
    Columns rows = compute(right, values, run);
    num_rows_ = rows.num_rows;
    if (num_rows_ > INT32_MAX)
      fail<OutOfMemory>("the right side of a join has ", num_rows_, " rows; the limit is ",
                        INT32_MAX);
    for (size_t i = 0; i < values.size(); ++i) {
      if (i < join_.right_keys.size()) {
        keys_.push_back(flatten(rows.vectors[i]));
      } else {
        columns_.emplace_back(values[i], std::make_shared<VectorArray>(rows.vectors[i]));
      }
    }
  }

  Probe build() {
    const size_t num_equal = keys_.size() - (join_.as_of ? 1 : 0);
    const Keys keys = std::span(keys_).first(num_equal);
    Probe probe{.input = plan_.input()};
    std::shared_ptr<const KeyLookup> table;
    ExprPtr row = row_literal(num_rows_ == 0 ? -1 : 0);
    if (!keys.empty()) {
      table = std::make_shared<const KeyLookup>(std::vector(keys.begin(), keys.end()), run_);
      row = find_key(table, std::span(join_.left_keys).first(num_equal), join_.matches_missing);
    }
    const bool drops_unmatched = join_.kind == JoinKind::kInner || join_.kind == JoinKind::kSemi;
    const bool has_duplicates = table ? table->has_duplicates() : num_rows_ > 1;
    const auto all_matches = [&] {
      return table ? std::make_shared<const Matches>(*table, keys, run_)
                   : std::make_shared<const Matches>(num_rows_);
    };

    if (join_.as_of) {
      row = nearest_row(row, join_.left_keys.back(), keys_.back(), all_matches(), *join_.as_of);
    } else if (has_duplicates && join_.kind == JoinKind::kFirst && table) {
      row = call("coalesce",
                 {lookup(first_rows(*all_matches(), num_rows_), "", row), row_literal(-1)});
    } else if (has_duplicates &&
               (join_.kind == JoinKind::kInner || join_.kind == JoinKind::kLeft)) {
      probe.matches = all_matches();
      probe.key = row;
      row = probe.match = new_column("#match", kInt64Type);
      probe.keeps_unmatched = !drops_unmatched;
      probe.columns = columns_at(row);
      probe.condition = join_.residual ? residual_at(row) : nullptr;
      return probe;
    }

    if (join_.residual) row = call("if_else", {residual_at(row), row, row_literal(-1)});
    probe.columns = columns_at(row);
    if (join_.kind == JoinKind::kAnti) probe.condition = call("lt", {row, row_literal(0)});
    if (!drops_unmatched) return probe;
    probe.condition = call("ge", {row, row_literal(0)});
    if (table && table->key_range() && run_.settings().is_on(kFilterByJoinKeys)) {
      const ExprPtr& key = join_.left_keys.front();
      probe.hint = call("and", {call("ge", {key, literal(table->key_range()->repeat(0))}),
                                call("le", {key, literal(table->key_range()->repeat(1))})});
    }
    return probe;
  }

 private:
  std::vector<Definition> columns_at(const ExprPtr& row) const {
    std::vector<Definition> definitions;
    definitions.reserve(columns_.size());
    for (const auto& [column, array] : columns_)
      definitions.push_back({column, lookup(array, column->name, row)});
    return definitions;
  }

  ExprPtr residual_at(const ExprPtr& row) const {
    return inline_definitions({columns_at(row)})(join_.residual);
  }

  const Plan& plan_;
  const Join& join_;
  Run& run_;
  size_t num_rows_;
  std::vector<Vector> keys_;
  std::vector<std::pair<ExprPtr, ArrayPtr>> columns_;
};

}  // namespace

Probe prepare_join(const Plan& plan, Run& run) {
  const Stopwatch stopwatch(run, plan);
  const Join& join = *plan.as<Join>();
  if (join.kind == JoinKind::kFull) return {.input = split_full_join(plan, run)};
  const bool tests_each_match = join.residual && !join.as_of && join.kind != JoinKind::kInner;
  const Plan simpler = tests_each_match ? join_by_row_number(plan, run) : plan;
  return JoinBuilder(
             run.settings().is_on(kFilterByJoinKeys) ? shrink_right_side(simpler, run) : simpler,
             run)
      .build();
}

}  // namespace kote
