// Decides each Cache's part in this run: read from it, fill it, or leave it out.
//
// A cache stops filters and limits from moving below it, and rows from streaming. That is a loss
// over a sort or a join, so there it is left out: always for a short limit, otherwise the first
// time, unless a sort's rows are all numbered or walked through anyway, or a join's are very few.
#include <algorithm>

#include "plan/build.h"
#include "plan/cost/estimator.h"
#include "plan/rules/rules.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

/// What becomes of a node's rows. `kWalked` is by a node that needs them all, in their order.
enum class Fate : uint8_t { kReturned, kReduced, kLimited, kWalked, kWorthKeeping };

Plan below_row_by_row(const Plan& plan) {
  const bool is_row_by_row = plan.as<Project>() || plan.as<Filter>() || plan.as<NumberRows>();
  return is_row_by_row ? below_row_by_row(plan.input()) : plan;
}

/// The estimator takes terms to be independent, which those on one column are not.
Plan with_fused_filters(const Plan& plan) {
  Plan fused = plan.map_inputs(with_fused_filters);
  while (std::optional<Plan> next = fuse_filters(fused)) fused = *next;
  return fused;
}

/// Whether `rows` are a fair share of a cached join of two files, which gives very few of the rows
/// that it scans. One total of those is seldom the last, and the next would scan them all again.
bool are_of_small_join(const Plan& rows) {
  constexpr double kScannedPerRow = 32;
  constexpr double kLeastShare = 1.0 / 16;
  const Plan cache = below_row_by_row(rows);
  if (cache.as<Cache>() == nullptr || cache.as<Cache>()->slot->was_used()) return false;
  const Plan join = below_row_by_row(cache.input());
  if (join.as<Join>() == nullptr) return false;
  double scanned = 0;
  for (const Plan& side : join.inputs()) {
    const Plan source = below_row_by_row(side);
    const auto* scan = source.as<Scan>();
    if (scan == nullptr) return false;
    scanned += scan->table->is_in_memory() ? 0 : static_cast<double>(scan->rows.size());
  }
  if (scanned == 0) return false;
  Estimator estimator;
  const double joined = estimator.rows(with_fused_filters(cache));
  return joined * kScannedPerRow <= scanned &&
         estimator.rows(with_fused_filters(rows)) >= joined * kLeastShare;
}

bool walks_in_order(const WindowCall& call) {
  const WindowFamily family = window_family(call.function);
  return family == WindowFamily::kRunning || family == WindowFamily::kNeighbour ||
         family == WindowFamily::kMoving;
}

Fate fate_below(const Plan& plan, const ColumnSet& needed, Fate fate) {
  if (const auto* limit = plan.as<Limit>()) {
    const bool is_short = plan.row_count().value_or(limit->rows_spanned()) <= kMaxTopKRows;
    const bool is_near_an_end =
        limit->rows_spanned() <= kMaxTopKRows ||
        plan.input().row_count().value_or(kAllRows) - limit->offset <= kMaxTopKRows;
    return is_short && is_near_an_end ? Fate::kLimited : Fate::kReduced;
  }
  if (const auto* window = plan.as<Window>()) {
    const auto is_walk = [&](const WindowCall& call) {
      return needed.contains(call.column->column) && walks_in_order(call);
    };
    const bool walks = fate == Fate::kWalked || std::ranges::any_of(window->calls, is_walk);
    return walks ? Fate::kWalked : Fate::kReduced;
  }
  if (const auto* number = plan.as<NumberRows>()) {
    const bool is_numbered = needed.contains(number->column->column);
    return fate == Fate::kReduced && is_numbered ? Fate::kWalked : fate;
  }
  if (const auto* aggregate = plan.as<Aggregate>(); aggregate != nullptr && aggregate->keys.empty())
    return are_of_small_join(plan.input()) ? Fate::kWorthKeeping : Fate::kReduced;
  if (plan.as<Project>() != nullptr || fate == Fate::kWorthKeeping) return fate;
  const bool passes_limits = plan.as<Filter>() != nullptr || plan.as<Sort>() != nullptr;
  return passes_limits && fate == Fate::kLimited ? fate : Fate::kReduced;
}

bool is_sorted_last(const Plan& plan) {
  return plan.as<Project>() != nullptr ? is_sorted_last(plan.input()) : plan.as<Sort>() != nullptr;
}

bool gains_from_pushdown(const Plan& plan) {
  if (plan.as<Project>() != nullptr || plan.as<Filter>() != nullptr)
    return gains_from_pushdown(plan.input());
  if (const auto* join = plan.as<Join>())
    return join->kind != JoinKind::kFirst || gains_from_pushdown(plan.input());
  return plan.as<Sort>() != nullptr;
}

Plan resolve(const Plan& plan, const ColumnSet& needed, Fate fate) {
  if (plan.as<Window>() != nullptr && plan.keeping(needed).as<Window>()->calls.empty())
    return resolve(plan.input(), needed, fate);
  const auto* cache = plan.as<Cache>();
  if (cache == nullptr) {
    const ColumnSet below = plan.needs_from_inputs(needed);
    const Fate their_fate = fate_below(plan, needed, fate);
    return plan.keeping(needed).map_inputs(
        [&](const Plan& input) { return resolve(input, below, their_fate); });
  }

  const std::vector<ExprPtr> wanted = plan.keeping(needed).columns();
  if (std::optional<HeldRows> rows = cache->slot->find_held(wanted))
    return scan_held(wanted, std::move(*rows));

  // A caller that takes every column keeps them itself. The bare columns of a sort or a join may be
  // row numbers, which do not show how much it takes, so only a second caller has them kept.
  const bool is_first_use = !cache->slot->was_used();
  const bool is_bare = plan.input().as<Sort>() != nullptr || plan.input().as<Join>() != nullptr;
  const bool is_taken_whole =
      fate == Fate::kReturned && (is_bare ? is_first_use : wanted.size() == cache->kept.size());
  const bool may_stream =
      fate == Fate::kReduced || (fate == Fate::kWalked && !is_sorted_last(plan.input()));
  const bool is_worth_skipping =
      wanted.empty() || fate == Fate::kLimited || (may_stream && is_first_use);
  if (is_taken_whole || (is_worth_skipping && gains_from_pushdown(plan.input()))) {
    return resolve(plan.input(), needed, fate);
  }
  const bool fills_whole = cache->slot->fills_whole() || cache->slot->is_filled();
  const Cache filling{cache->slot, fills_whole ? cache->kept : wanted};
  return resolve(plan.input(), columns_of(filling.kept), Fate::kReduced).then(filling);
}

}  // namespace

Plan reuse_cached_rows(const Plan& root) {
  return resolve(root, columns_of(root.columns()), Fate::kReturned);
}

}  // namespace kote
