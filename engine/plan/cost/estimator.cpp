#include "plan/cost/estimator.h"

#include <algorithm>

#include "column/missing.h"
#include "column/order_word.h"
#include "column/value_index.h"
#include "plan/terms.h"

namespace kote {
namespace {

/// A value as an expression over a scan.
struct Origin {
  Plan scan;
  ExprPtr value;
};

std::optional<Origin> origin_of(const Plan& plan, const ExprPtr& value) {
  if (value->depth > kMaxDepth) return std::nullopt;
  if (plan.as<Scan>() != nullptr) return Origin{plan, value};
  if (const auto* shared = plan.as<Shared>()) return origin_of(*shared->source, value);
  if (const auto* project = plan.as<Project>())
    return origin_of(plan.input(), inline_definitions(*project)(value));
  if (const auto* aggregate = plan.as<Aggregate>()) {
    const auto is_read = [&, read = columns_of(value)](const AggregateCall& call) {
      return read.contains(call.column->column);
    };
    if (std::ranges::any_of(aggregate->calls, is_read)) return std::nullopt;
    return origin_of(plan.input(), inline_definitions({aggregate->keys})(value));
  }
  const ColumnSet read = columns_of(value);
  const auto is_read = [&](const ExprPtr& column) { return read.contains(column->column); };
  // Steps that only pass the value on, of which there may be hundreds.
  const Plan* below = &plan;
  for (; below->as<Filter>() != nullptr || below->as<Join>() != nullptr; below = &below->input()) {
    const auto* join = below->as<Join>();
    if (join == nullptr || std::ranges::none_of(join->right_columns, is_read)) continue;
    return reads_only(value, columns_of(join->right_columns))
               ? origin_of(below->inputs().back(), value)
               : std::nullopt;
  }
  if (below != &plan) return origin_of(*below, value);
  const bool is_passed_on =
      plan.as<Concat>() == nullptr && reads_only(value, columns_of(plan.input().columns()));
  return is_passed_on ? origin_of(plan.input(), value) : std::nullopt;
}

/// From how many values the sample has once and twice, by Chao's estimator.
double distinct_like(const Vector& sample, bool is_whole, double table_rows) {
  ValueIndex index(sample.type());
  std::vector<uint32_t> ids(sample.size());
  index.insert(sample, ids.data());
  const auto seen = static_cast<double>(index.size());
  if (is_whole) return seen;
  std::vector<uint32_t> counts(index.size());
  for (const uint32_t id : ids) ++counts[id];
  const auto once = static_cast<double>(std::ranges::count(counts, 1U));
  const auto twice = static_cast<double>(std::ranges::count(counts, 2U));
  double distinct = table_rows;
  if (index.size() != sample.size()) distinct = seen + (once * once / std::max(2 * twice, 1.0));
  if (!sample.type().is_string() && !sample.type().is_float() && !missing_flags(sample)) {
    const Buffer words = order_words(sample);
    const auto [least, most] = std::ranges::minmax(std::span(words.as<uint64_t>(), sample.size()));
    distinct = std::min(distinct, static_cast<double>(most - least) + 1);
  }
  return std::min(distinct, table_rows);
}

double of_connected(const ExprPtr& term, const std::function<double(const ExprPtr&)>& of_operand) {
  const bool is_or = term->calls("or");
  double product = 1;
  for (const ExprPtr& operand : is_or ? alternatives_of(term) : split_conjunction(term))
    product *= is_or ? 1 - of_operand(operand) : of_operand(operand);
  return is_or ? 1 - product : product;
}

double guess_within(const ExprPtr& term, size_t levels) {
  const auto of_operand = [&](const ExprPtr& operand) { return guess_within(operand, levels - 1); };
  if (levels == 0) return 0.5;
  if (term->calls("and") || term->calls("or")) return of_connected(term, of_operand);
  if (term->calls("not")) return 1 - of_operand(term->arguments.front());
  if (term->calls("only_if") || term->calls("coalesce") || term->calls("kept"))
    return of_operand(term->arguments.front());
  if (term->calls("is_missing")) return 0.02;
  if (term->calls("eq") || Equality::of(term)) return 0.1;
  if (term->calls("ne")) return 0.9;
  if (term->calls("is_in")) return 0.2;
  const bool searches_text =
      term->arguments.size() == 1 && term->arguments.front()->type.is_string();
  return searches_text ? 0.1 : 0.33;
}

}  // namespace

double guess_selectivity(const ExprPtr& term) { return guess_within(term, 5); }

Sample& Estimator::sample_of(const Plan& scan) {
  return samples_.try_emplace(scan.identity(), scan).first->second;
}

bool Estimator::may_ask_about(const Plan& plan) {
  constexpr size_t kEnough = 256;
  return plan.columns().size() <= kEnough || ++num_questions_[plan.identity()] <= kEnough / 4;
}

double Estimator::selectivity(const Plan& plan, const ExprPtr& term) {
  if (!may_ask_about(plan)) return guess_selectivity(term);
  const std::optional<Origin> origin = origin_of(plan, term);
  const auto truth = origin ? sample_of(origin->scan).values_of(origin->value) : std::nullopt;
  if (!origin || !truth) return guess_selectivity(term);
  const auto size = static_cast<double>(truth->size());
  const auto hits = static_cast<double>(count_flags(true_flags(*truth).as(), truth->size()));
  if (hits > 2 || !term->calls("eq") || !term->arguments.back()->is_literal())
    return std::max(hits, 0.5) / size;
  return std::min((hits + 1) / size, 1 / spread(plan, term->arguments.front()).distinct);
}

Spread Estimator::spread(const Plan& plan, const ExprPtr& value) {
  const std::optional<Origin> origin = may_ask_about(plan) ? origin_of(plan, value) : std::nullopt;
  if (!origin) return {rows(plan), rows(plan)};
  const double table_rows = rows(origin->scan);
  Sample& sample = sample_of(origin->scan);
  const std::optional<Vector> values = sample.values_of(origin->value);
  return {values ? distinct_like(*values, sample.is_whole(), table_rows) : table_rows, table_rows};
}

KeyOverlap Estimator::overlap(const Join& join, std::span<const Spread> left, const Plan& right) {
  // Keys are taken to be drawn from those of the side that has fewer, as a foreign key's are.
  double domain = 1;
  double most = 1;
  for (size_t i = 0; i < left.size(); ++i) {
    const Spread other = spread(right, join.right_keys[i]);
    domain *= std::min(left[i].distinct, other.distinct);
    most = std::max(most, std::min(left[i].table_rows, other.table_rows));
  }
  domain = std::min(domain, most);
  const double matches =
      rows(right) / domain * (join.residual ? guess_selectivity(join.residual) : 1);
  switch (join.kind) {
    case JoinKind::kInner: return {domain, matches};
    case JoinKind::kSemi: return {domain, std::min(matches, 1.0)};
    case JoinKind::kAnti: return {domain, std::max(1 - matches, 0.3)};
    case JoinKind::kFirst: return {domain, 1};
    default: return {domain, std::max(matches, 1.0)};
  }
}

double Estimator::rows(const Plan& plan) {
  if (const auto found = rows_.find(plan.identity()); found != rows_.end())
    return found->second.second;
  const double estimate = std::clamp(estimate_rows(plan), 1.0, 1e100);
  rows_.emplace(plan.identity(), std::pair(plan, estimate));
  return estimate;
}

double Estimator::estimate_rows(const Plan& plan) {
  if (const std::optional<size_t> count = plan.row_count()) return static_cast<double>(*count);
  if (const auto* scan = plan.as<Scan>()) return static_cast<double>(scan->rows.size());
  if (const auto* shared = plan.as<Shared>()) return rows(*shared->source);
  double estimate = rows(plan.input());
  std::visit(
      Overloaded{
          [&](const Filter& filter) {
            for (const ExprPtr& term : filter.terms) estimate *= selectivity(plan.input(), term);
          },
          [&](const Limit& limit) {
            estimate = std::min(estimate, static_cast<double>(limit.count));
          },
          [&](const TopK& top) { estimate = std::min(estimate, static_cast<double>(top.count)); },
          [&](const Aggregate& aggregate) {
            double groups = 1;
            for (const Definition& key : aggregate.keys)
              groups *= spread(plan.input(), key.value).distinct;
            estimate = std::min(estimate, groups);
          },
          [&](const Join& join) {
            std::vector<Spread> left;
            for (const ExprPtr& key : join.left_keys) left.push_back(spread(plan.input(), key));
            estimate *= overlap(join, left, plan.inputs().back()).growth;
          },
          [&](const Concat&) {
            for (const Plan& input : std::span(plan.inputs()).subspan(1)) estimate += rows(input);
          },
          [](const auto&) {},
      },
      plan.op());
  return estimate;
}

}  // namespace kote
