// What a plan node can do. Each operator lists the expressions it evaluates in `for_each_expr`.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "expr/expr.h"
#include "plan/cache_slot.h"
#include "plan/table.h"

namespace kote {

inline constexpr size_t kAllRows = SIZE_MAX;

/// A new column and its value.
struct Definition {
  ExprPtr column;
  ExprPtr value;
};

struct TableColumn {
  ExprPtr column;
  size_t field;
};

struct SortOrder {
  bool descending = false;
  bool missing_first = false;
};

struct SortKey {
  ExprPtr value;
  SortOrder order;
};

struct AggregateCall {
  ExprPtr column;
  std::string function;
  std::vector<ExprPtr> arguments;
  double parameter = 0;
};

struct Scan {
  TablePtr table;
  std::vector<TableColumn> columns;
  ExprPtr row_number;
  RowRange rows;
  /// Rows may be left out where statistics show that one of these is not true.
  std::vector<ExprPtr> hints = {};

  void for_each_expr(auto /*visit*/) {}
};

/// Keeps the rows where every term is true. Terms are tried in order.
struct Filter {
  std::vector<ExprPtr> terms;

  void for_each_expr(auto visit) {
    for (ExprPtr& term : terms) visit(term);
  }
};

struct Project {
  std::vector<Definition> definitions;

  void for_each_expr(auto visit) {
    for (Definition& definition : definitions) visit(definition.value);
  }
};

/// Skips `offset` rows and keeps `count`, both counted from the end if `from_end`.
struct Limit {
  size_t count = kAllRows;
  size_t offset = 0;
  bool from_end = false;

  size_t rows_spanned() const { return count > kAllRows - offset ? kAllRows : count + offset; }
  /// The rows it keeps out of `total`.
  RowRange within(size_t total) const {
    const RowRange rows{std::min(offset, total), std::min(rows_spanned(), total)};
    return from_end ? RowRange{total - rows.end, total - rows.begin} : rows;
  }
  void for_each_expr(auto /*visit*/) {}
};

/// Stable: ties keep their order.
struct Sort {
  std::vector<SortKey> keys;

  void for_each_expr(auto visit) {
    for (SortKey& key : keys) visit(key.value);
  }
};

/// The first or last `count` rows that a Sort would give.
struct TopK {
  std::vector<SortKey> keys;
  size_t count = 0;
  bool from_end = false;

  void for_each_expr(auto visit) {
    for (SortKey& key : keys) visit(key.value);
  }
};

/// One row for each distinct combination of keys, or exactly one row if there are none.
struct Aggregate {
  std::vector<Definition> keys;
  std::vector<AggregateCall> calls;
  /// Groups in order of first appearance, rather than in any.
  bool keep_order = false;

  void for_each_expr(auto visit) {
    for (Definition& key : keys) visit(key.value);
    for (AggregateCall& call : calls) {
      for (ExprPtr& argument : call.arguments) visit(argument);
    }
  }
};

/// Adds a column that counts up from `first`.
struct NumberRows {
  ExprPtr column;
  size_t first = 0;

  void for_each_expr(auto /*visit*/) {}
};

/// One end of a frame. It includes the row, or the value of the axis, that is `offset` from the
/// current row's.
struct FrameBound {
  enum class Unit : uint8_t { kUnbounded, kRows, kRange };

  Unit unit = Unit::kUnbounded;
  int64_t offset = 0;
};

/// The rows of its partition that a moving aggregate takes for a row.
struct Frame {
  FrameBound first = {};
  FrameBound last = {};
  /// With fewer values the result is missing.
  size_t min_count = 0;

  /// Whether the call's last argument is an int64 that never decreases within a partition.
  bool has_axis() const {
    return first.unit == FrameBound::Unit::kRange || last.unit == FrameBound::Unit::kRange;
  }
};

struct WindowCall {
  ExprPtr column = {};
  std::string function;
  std::vector<ExprPtr> arguments;
  double parameter = 0;
  /// Of the argument, for a function that ranks. Others go through the rows backwards if this is
  /// descending.
  SortOrder order = {};
  Frame frame = {};
  /// Keeps the result for later runs, by position: no rule may change the rows below the call.
  std::shared_ptr<CacheSlot> slot = {};
};

/// Adds a column for each call, whose value depends on the rows with the same keys and their order.
struct Window {
  std::vector<ExprPtr> keys;
  std::vector<WindowCall> calls;

  void for_each_expr(auto visit) {
    for (ExprPtr& key : keys) visit(key);
    for (WindowCall& call : calls) {
      for (ExprPtr& argument : call.arguments) visit(argument);
    }
  }
};

/// Adds columns from the rows of `table` at `positions`.
struct Fetch {
  TablePtr table;
  std::vector<TableColumn> columns;
  ExprPtr positions;

  void for_each_expr(auto visit) { visit(positions); }
};

/// Passes on the `kept` columns of its input, and keeps them for later runs.
struct Cache {
  std::shared_ptr<CacheSlot> slot;
  std::vector<ExprPtr> kept;

  void for_each_expr(auto /*visit*/) {}
};

enum class JoinKind : uint8_t {
  kInner,
  kLeft,
  /// A left join, then the right rows that matched nothing.
  kFull,
  /// Every left row once, with one of its matches if it has any: the first, or as `as_of` says.
  kFirst,
  kSemi,
  kAnti,
};

inline constexpr std::array<std::string_view, 6> kJoinKindNames{"inner", "left", "full",
                                                                "first", "semi", "anti"};

/// Matches a last key that is nearest rather than equal. The right rows are sorted by that key.
struct AsOf {
  enum class Direction : uint8_t { kBackward, kForward, kNearest };

  Direction direction = Direction::kBackward;
  bool allows_equal = true;
};

/// Rows come in left order, and a left row's matches in right order. With no keys all rows match.
/// The inputs have no column in common.
struct Join {
  JoinKind kind = JoinKind::kInner;
  std::vector<ExprPtr> left_keys = {};
  std::vector<ExprPtr> right_keys = {};
  /// Optional: a pair matches only if this is true too.
  ExprPtr residual = {};
  /// As in pandas. In SQL a missing key matches nothing.
  bool matches_missing = true;
  std::optional<AsOf> as_of = {};
  /// Those passed on, after all of the left's.
  std::vector<ExprPtr> right_columns = {};
  /// Nothing depends on the order of the rows, so sides may be swapped and joins reordered.
  bool any_order = false;
  /// The left side is computed first, and its keys filter the right.
  bool starts_left = false;

  bool only_filters() const { return kind == JoinKind::kSemi || kind == JoinKind::kAnti; }
  void for_each_expr(auto visit) {
    for (ExprPtr& key : left_keys) visit(key);
    for (ExprPtr& key : right_keys) visit(key);
    if (residual) visit(residual);
  }
};

/// The rows of each input in turn. Every input has all of `columns`.
struct Concat {
  std::vector<ExprPtr> columns;

  void for_each_expr(auto /*visit*/) {}
};

/// Repeats each row for the longest of its packed lists, and adds their elements and the position.
struct Unnest {
  /// Each column is an element, and each value a list.
  std::vector<Definition> lists;
  ExprPtr position;

  void for_each_expr(auto visit) {
    for (Definition& list : lists) visit(list.value);
  }
};

class Plan;
struct SharedResult;

/// The rows of a plan that may be used in several places. It is not an input, so that passes over a
/// tree do not walk it once for each use.
struct Shared {
  std::shared_ptr<const Plan> source;
  /// The same for all uses, and higher than that of any shared plan within `source`.
  uint64_t serial = 0;
  /// Set for one run, by the optimizer.
  std::shared_ptr<SharedResult> result = {};

  void for_each_expr(auto /*visit*/) {}
};

using Operator = std::variant<Scan, Filter, Project, Limit, Sort, TopK, Aggregate, NumberRows,
                              Window, Fetch, Cache, Join, Concat, Unnest, Shared>;

}  // namespace kote
