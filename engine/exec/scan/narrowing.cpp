#include "exec/scan/narrowing.h"

#include <algorithm>
#include <map>

#include "column/gather.h"
#include "expr/evaluator.h"
#include "expr/kernels/membership.h"
#include "expr/traverse.h"

namespace kote {
namespace {

/// So many parts' indexes are fetched together, and then let go.
constexpr size_t kPartsAtOnce = 128;
/// Deeper `and`s and `or`s are not looked into: they may share terms, and so be huge.
constexpr size_t kMaxProbeDepth = 12;

/// A term that is true only where `column` has one of `values`.
struct ValueProbe {
  ColumnId column;
  std::vector<Bound> values;
};

ExprPtr without_widening(const ExprPtr& expr) {
  if (!expr->calls("cast")) return expr;
  const Type& from = expr->arguments.front()->type;
  const Type& to = expr->type;
  const bool keeps_values = from.kind == to.kind || (from.is_integer() && to.is_signed_integer() &&
                                                     from.width() < to.width());
  return keeps_values ? without_widening(expr->arguments.front()) : expr;
}

std::optional<ValueProbe> probe_in(const Expr& term) {
  if (term.calls("is_in")) {
    const Expr& tested = *without_widening(term.arguments.front());
    const auto* membership = term.function->bounds.target<MembershipBounds>();
    if (tested.is_column() && membership != nullptr && membership->candidates)
      return ValueProbe{tested.column, *membership->candidates};
  }
  for (size_t side = 0; term.calls("eq") && side < 2; ++side) {
    const Expr& tested = *without_widening(term.arguments[side]);
    const Expr& other = *term.arguments[1 - side];
    if (!tested.is_column() || !other.is_literal()) continue;
    if (const Bounds bounds = Bounds::of_constant(other.literal); bounds.range)
      return ValueProbe{tested.column, {bounds.range->min}};
  }
  return std::nullopt;
}

class Narrower {
 public:
  Narrower(const Scan& scan, const IndexedTable& table)
      : scan_(scan), table_(table), read_(fields_of(scan.columns)) {
    for (const auto& [column, field] : scan.columns) fields_[column->column] = field;
    for (const ExprPtr& hint : scan.hints) {
      find_probes(*hint, 0);
      if (!hint->can_fail) exact_.emplace_back(hint, &Expr::is_column);
      if (table.is_remote()) bounded_.emplace_back(hint);
    }
    for (const ColumnId column : columns_of(scan.hints)) {
      if (fields_.contains(column)) zoned_.push_back(fields_.at(column));
    }
  }

  IndexedTable::IndexUse index_use() const { return {read_, zoned_, probed_}; }

  /// Unlike bounds, this holds for any function of the constants.
  bool constants_rule_out(size_t part) const {
    return std::ranges::any_of(exact_, [&](const Evaluator& evaluate) {
      std::vector<Vector> values;
      for (const ExprPtr& input : evaluate.inputs()) {
        const auto field = fields_.find(input->column);
        auto value = field == fields_.end() ? std::nullopt : table_.constant(part, field->second);
        if (!value) return false;
        values.push_back(std::move(*value));
      }
      return !Bounds::of_constant(flatten(evaluate(values, 1)).repeat(0)).may_be_true();
    });
  }

  bool filters_rule_out(size_t part) const {
    const auto rules_out = [&](const ExprPtr& hint) { return !may_hold(*hint, part, 0); };
    return !probes_.empty() && std::ranges::any_of(scan_.hints, rules_out);
  }

  void add_surviving_pages(const PartRows& whole, std::vector<PartRows>& out) {
    std::map<size_t, std::vector<ColumnCursor::Zone>> zones;
    for (const size_t field : zoned_) zones[field] = table_.zones(whole.part, field);
    for (size_t row = whole.rows.begin, end = 0; row < whole.rows.end; row = end) {
      end = whole.rows.end;
      const auto bounds_of_column = [&](ColumnId column) {
        if (!fields_.contains(column)) return Bounds();
        const auto& pages = zones[fields_.at(column)];
        const auto page = std::ranges::upper_bound(pages, row, {}, &ColumnCursor::Zone::end_row);
        if (page == pages.end()) return table_.bounds(whole.part, fields_.at(column));
        end = std::min(end, page->end_row);
        return page->bounds;
      };
      const auto allows = [&](BoundsEvaluator& evaluate) {
        return evaluate(std::ref(bounds_of_column)).may_be_true();
      };
      if (!std::ranges::all_of(bounded_, allows)) continue;
      if (!out.empty() && out.back().part == whole.part && out.back().rows.end == row) {
        out.back().rows.end = end;
      } else {
        out.push_back({whole.part, {row, end}});
      }
    }
  }

 private:
  static bool is_connective(const Expr& term, size_t depth) {
    return (term.calls("and") || term.calls("or")) && depth < kMaxProbeDepth;
  }

  void find_probes(const Expr& term, size_t depth) {
    if (is_connective(term, depth)) {
      for (const ExprPtr& argument : term.arguments) find_probes(*argument, depth + 1);
    } else if (auto probe = probe_in(term); probe && fields_.contains(probe->column)) {
      probed_.push_back(fields_.at(probe->column));
      probes_.try_emplace(&term, std::move(*probe));
    }
  }

  bool may_hold(const Expr& term, size_t part, size_t depth) const {
    if (is_connective(term, depth)) {
      const auto may = [&](const ExprPtr& side) { return may_hold(*side, part, depth + 1); };
      return term.calls("or") ? std::ranges::any_of(term.arguments, may)
                              : std::ranges::all_of(term.arguments, may);
    }
    const auto probe = probes_.find(&term);
    return probe == probes_.end() ||
           table_.may_hold_any(part, fields_.at(probe->second.column), probe->second.values, read_);
  }

  const Scan& scan_;
  const IndexedTable& table_;
  std::unordered_map<ColumnId, size_t> fields_;
  std::vector<size_t> read_;
  std::vector<size_t> zoned_;
  std::vector<size_t> probed_;
  std::vector<Evaluator> exact_;
  std::vector<BoundsEvaluator> bounded_;
  std::unordered_map<const Expr*, ValueProbe> probes_;
};

}  // namespace

std::vector<size_t> fields_of(std::span<const TableColumn> columns) {
  std::vector<size_t> fields;
  fields.reserve(columns.size());
  for (const TableColumn& column : columns) fields.push_back(column.field);
  return fields;
}

std::vector<PartRows> narrowed(std::vector<PartRows> parts, const Scan& scan,
                               const IndexedTable& table) {
  if (scan.hints.empty()) return parts;
  Narrower narrower(scan, table);
  std::erase_if(parts, [&](const PartRows& it) { return narrower.constants_rule_out(it.part); });
  std::vector<PartRows> surviving;
  for (size_t first = 0; first < parts.size(); first += kPartsAtOnce) {
    const auto some = std::span(parts).subspan(first, std::min(kPartsAtOnce, parts.size() - first));
    std::vector<size_t> numbers;
    for (const PartRows& each : some) numbers.push_back(each.part);
    const Owner indexes = table.expect_indexes(numbers, narrower.index_use());
    for (const PartRows& each : some) {
      if (narrower.filters_rule_out(each.part)) continue;
      if (table.is_remote()) {
        narrower.add_surviving_pages(each, surviving);
      } else {
        surviving.push_back(each);
      }
    }
  }
  return surviving;
}

}  // namespace kote
