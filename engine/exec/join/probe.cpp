#include "exec/join/probe.h"

#include <algorithm>

#include "column/cpu.h"
#include "column/gather.h"
#include "exec/execute.h"
#include "exec/join/as_of.h"
#include "exec/join/first_passing.h"
#include "exec/join/key_filter.h"
#include "exec/join/ranges.h"
#include "exec/join/rewrites.h"
#include "exec/spill/by_partition.h"
#include "exec/stopwatch.h"
#include "plan/terms.h"

namespace kote {
namespace {

ExprPtr row_literal(int64_t row) { return literal(Vector::constant(kInt64Type, row)); }

/// An int64 for each left row: what `lookup` finds for it, or -1.
ExprPtr find_key(std::shared_ptr<const KeyLookup> lookup, std::span<const ExprPtr> keys) {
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
  return call(std::make_shared<const Function>(
                  Function{.name = "find_key",
                           .result_type = [](ArgumentTypes) { return kInt64Type; },
                           .kernel = kernel,
                           .reads_masks = true}),
              {keys.begin(), keys.end()});
}

ExprPtr is_found(const ExprPtr& row) { return call("ge", {row, row_literal(0)}); }

ExprPtr row_if(const ExprPtr& condition, const ExprPtr& row) {
  return call("if_else", {condition, row, row_literal(-1)});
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

/// What a join needs of its right rows.
struct RightSide {
  RightSide(const Plan& plan, const Run& run) {
    const Join& join = *plan.as<Join>();
    const Plan& right = plan.inputs().back();
    ColumnSet used = columns_of(join.right_columns);
    if (join.residual) used.merge(columns_of(join.residual));
    values = join.right_keys;
    for (const ExprPtr& column : right.columns()) {
      if (used.contains(column->column)) values.push_back(column);
    }
    end_of_columns = values.size();
    if (run.settings().is_on(kFilterByJoinKeys)) range = JoinRange::of(join, right);
    if (range) std::ranges::copy(range->right_values(), std::back_inserter(values));
  }

  /// The keys, the columns, then the range's values.
  std::vector<ExprPtr> values;
  size_t end_of_columns;
  std::optional<JoinRange> range;
};

class JoinBuilder {
 public:
  /// `rows` holds the values of `right`.
  JoinBuilder(const Plan& plan, const RightSide& right, Columns rows, Run& run)
      : plan_(plan), join_(*plan.as<Join>()), run_(run), range_(right.range) {
    const auto& [values, end_of_columns, range] = right;
    const size_t num_keys = join_.right_keys.size();
    for (Vector& key : std::span(rows.vectors).first(num_keys)) key = flatten(key);
    if (!join_.matches_missing) drop_missing_keys(rows, num_equal_keys());
    num_rows_ = rows.num_rows;
    if (num_rows_ > INT32_MAX)
      fail<OutOfMemory>("the right side of a join has ", num_rows_, " rows; the limit is ",
                        INT32_MAX);
    keys_.assign(rows.vectors.begin(), rows.vectors.begin() + std::ssize(join_.right_keys));
    range_values_.assign(rows.vectors.begin() + static_cast<ptrdiff_t>(end_of_columns),
                         rows.vectors.end());
    for (size_t i = num_keys; i < end_of_columns; ++i)
      columns_.emplace_back(values[i], std::make_shared<VectorArray>(rows.vectors[i]));
    if (num_equal_keys() != 0) {
      table_ = std::make_shared<const KeyLookup>(
          std::vector(equal_keys().begin(), equal_keys().end()), run_);
    }
  }

  Probe build() const {
    Probe probe{.input = plan_.input()};
    const ExprPtr key = table_
                            ? find_key(table_, std::span(join_.left_keys).first(num_equal_keys()))
                            : row_literal(num_rows_ == 0 ? -1 : 0);
    const bool drops_unmatched = join_.kind == JoinKind::kInner || join_.kind == JoinKind::kSemi;
    if (drops_unmatched && run_.settings().is_on(kFilterByJoinKeys)) narrow_left(probe);
    if (has_duplicates() && (join_.kind == JoinKind::kInner || join_.kind == JoinKind::kLeft)) {
      repeat_rows(probe, key);
      return probe;
    }
    const ExprPtr row = only_match(key);
    probe.columns = columns_at(row);
    if (join_.kind == JoinKind::kAnti) probe.condition = call("lt", {row, row_literal(0)});
    if (drops_unmatched) probe.condition = is_found(row);
    return probe;
  }

 private:
  size_t num_equal_keys() const { return join_.right_keys.size() - (join_.as_of ? 1 : 0); }
  Keys equal_keys() const { return std::span(keys_).first(num_equal_keys()); }
  bool has_duplicates() const { return table_ ? table_->has_duplicates() : num_rows_ > 1; }

  std::shared_ptr<const Matches> all_matches() const {
    return table_ ? std::make_shared<const Matches>(*table_, equal_keys(), run_)
                  : std::make_shared<const Matches>(num_rows_);
  }

  Candidates candidates(const ExprPtr& key) const {
    // Below this, trying all of a key's rows costs less than searching among them.
    constexpr size_t kFewRows = 8;
    const Candidates all{all_matches(), key};
    return range_ && all.matches->most_of_one_key() > kFewRows
               ? narrowed(all, *range_, range_values_)
               : all;
  }

  void narrow_left(Probe& probe) const {
    if (num_rows_ == 0) probe.input = without_rows(probe.input);
    if (num_rows_ == 0 || !table_) return;
    if (const std::optional<KeyRange>& range = table_->key_range()) {
      const ExprPtr& key = join_.left_keys.front();
      probe.hint = call("and", {call("ge", {key, literal(range->ends.repeat(0))}),
                                call("le", {key, literal(range->ends.repeat(1))})});
    }
    for (size_t i = 0; i < keys_.size(); ++i) {
      KnownKeys known{.values = keys_[i], .is_lookup_costly = keys_.size() > 1};
      if (i == 0) known.range = table_->key_range();
      if (i == 0) known.bitmap = table_->bitmap();
      probe.input = filter_by_keys(probe.input, join_.left_keys[i], std::move(known), run_);
    }
  }

  void repeat_rows(Probe& probe, const ExprPtr& key) const {
    const Candidates tried = candidates(key);
    probe.matches = tried.matches;
    probe.key = tried.key;
    probe.match = new_column("#match", kInt64Type);
    probe.keeps_unmatched = join_.kind == JoinKind::kLeft;
    probe.columns = columns_at(probe.match);
    if (!join_.residual) return;
    probe.condition = residual_at(probe.match);
    if (!probe.keeps_unmatched) return;
    // A row none of whose pairs would pass is not repeated, but padded.
    probe.key = row_if(is_found(first_that_passes(tried)), tried.key);
    probe.condition = call("or", {call("not", {is_found(probe.match)}),
                                  guarded(probe.condition, is_found(probe.match))});
  }

  /// The right row for a left row that is not repeated, or -1.
  ExprPtr only_match(const ExprPtr& key) const {
    ExprPtr row = key;
    if (join_.as_of) {
      row = nearest_row(key, join_.left_keys.back(), keys_.back(), all_matches(), *join_.as_of);
    } else if (has_duplicates() && join_.residual) {
      return first_that_passes(candidates(key));
    } else if (has_duplicates() && join_.kind == JoinKind::kFirst && table_) {
      row = call("coalesce",
                 {lookup(first_rows(*all_matches(), num_rows_), "", key), row_literal(-1)});
    }
    return join_.residual ? row_if(guarded(residual_at(row), is_found(row)), row) : row;
  }

  ExprPtr first_that_passes(const Candidates& tried) const {
    const ExprPtr match = new_column("#match", kInt64Type);
    return first_passing(tried.matches, tried.key, match, residual_at(match), run_);
  }

  std::vector<Definition> columns_at(const ExprPtr& row) const {
    std::vector<Definition> definitions;
    definitions.reserve(columns_.size());
    const bool is_one_row = row->is_literal() && *row->literal.data<int64_t>() == 0;
    for (const auto& [column, array] : columns_) {
      definitions.push_back({column, is_one_row ? literal(array->slice(0, 1).repeat(0))
                                                : lookup(array, column->name, row)});
    }
    return definitions;
  }

  ExprPtr residual_at(const ExprPtr& row) const {
    return inline_definitions({columns_at(row)})(condition_of(terms_of(join_.residual)));
  }

  const Plan& plan_;
  const Join& join_;
  Run& run_;
  size_t num_rows_;
  std::vector<Vector> keys_;
  std::vector<std::pair<ExprPtr, ArrayPtr>> columns_;
  /// Null if there are no keys to be equal.
  std::shared_ptr<const KeyLookup> table_;
  std::optional<JoinRange> range_;
  std::vector<Vector> range_values_;
};

}  // namespace

Probe prepare_join(const Plan& plan, Run& run) {
  const Stopwatch stopwatch(run, plan);
  const Join& join = *plan.as<Join>();
  if (join.kind == JoinKind::kFull) return {.input = split_full_join(plan, run)};
  const bool starts_left = join.starts_left && run.settings().is_on(kFilterByJoinKeys);
  const Plan started = starts_left ? start_from_left(plan, run) : plan;
  // Without keys to be equal there is nothing to divide the rows by.
  if (join.right_keys.size() == (join.as_of ? 1 : 0)) return join_in_memory(started, run);
  const RightSide right(started, run);
  auto input = std::make_unique<Intake>(started.inputs().back(), right.values, run);
  std::optional<Columns> rows = input->try_collect(kJoinBytesPerRow);
  if (!rows) return join_on_disk(started, plan.columns(), std::move(input), run);
  input = nullptr;
  return JoinBuilder(started, right, std::move(*rows), run).build();
}

Probe join_in_memory(const Plan& plan, Run& run) {
  const RightSide right(plan, run);
  return JoinBuilder(plan, right, compute(plan.inputs().back(), right.values, run), run).build();
}

}  // namespace kote
