// Filter(row_number < k, Window(Sort(in))): only the rows that may be among the first k of their
// partition are sorted. Every row before one of those is such a row too, so their numbers stay.
#include "plan/rules/rules.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

/// Each partition's leaders are kept in order by insertion.
constexpr int64_t kMaxLeaders = 128;

std::optional<int64_t> upper_limit(const Filter& filter, const ExprPtr& column) {
  for (const ExprPtr& whole : filter.terms) {
    for (const ExprPtr& term : split_conjunction(whole)) {
      if (!term->calls("lt") || term->arguments.front()->column != column->column) continue;
      const Expr& limit = *term->arguments.back();
      if (limit.is_literal() && !limit.literal.is_missing(0)) return *limit.literal.data<int64_t>();
    }
  }
  return std::nullopt;
}

bool is_narrowed(const Plan& plan) {
  const auto* below = plan.as<Filter>() != nullptr ? plan.input().as<Window>() : nullptr;
  return below != nullptr && !below->calls.empty() && below->calls.back().function == "may_lead";
}

}  // namespace

std::optional<Plan> top_k_per_group(const Plan& plan) {
  const auto* numbering = plan.as<Filter>() != nullptr ? plan.input().as<Window>() : nullptr;
  if (numbering == nullptr || numbering->calls.size() != 1) return std::nullopt;
  const WindowCall& number = numbering->calls.front();
  const Plan& sorted = plan.input().input();
  const auto* sort = sorted.as<Sort>();
  if (number.function != "row_number" || sort == nullptr || is_narrowed(sorted.input())) {
    return std::nullopt;
  }
  const std::optional<int64_t> count = upper_limit(*plan.as<Filter>(), number.column);
  const auto& [value, order] = sort->keys.front();
  if (!count || *count < 1 || *count > kMaxLeaders || value->type.is_string()) return std::nullopt;

  const bool from_end = number.order.descending;
  const WindowCall may_lead =
      bind_window_call({.function = "may_lead",
                        .arguments = {value},
                        .parameter = static_cast<double>(*count),
                        .order = {order.descending != from_end, order.missing_first != from_end}});
  // The numbers that the slot holds, or would get, are those of all rows.
  Window of_survivors = *numbering;
  of_survivors.calls.front().slot = nullptr;
  return sorted.input()
      .then(Window{numbering->keys, {may_lead}})
      .then(Filter{{may_lead.column}})
      .then(*sort)
      .then(std::move(of_survivors))
      .then(plan.op());
}

}  // namespace kote
