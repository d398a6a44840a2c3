// Decides each Cache's part in this run: read from it, fill it, or leave it out.
//
// A cache stops filters and limits from moving below it, and rows from streaming. That is a loss
// over a sort or a join, so there it is left out: always for a short limit, otherwise the first
// time, unless a sort's rows are all numbered or walked through anyway.
#include <algorithm>

#include "plan/build.h"
#include "plan/rules/rules.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

/// What becomes of a node's rows. `kWalked` is by a node that needs them all, in their order.
enum class Fate : uint8_t { kReturned, kReduced, kLimited, kWalked };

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
  if (plan.as<Project>() != nullptr) return fate;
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
