// Decides each Cache's part in this run: read from it, fill it, or leave it out.
//
// A cache stops filters and limits from moving below it, and rows from streaming. That is a loss
// over a sort or a join, so there it is left out: always for a short limit, otherwise the first
// time, unless a window goes through all the rows anyway.
#include <algorithm>

#include "plan/build.h"
#include "plan/rules/rules.h"
#include "plan/window_functions.h"

namespace kote {
namespace {

/// What becomes of a node's rows. `kWalked` is by a window that needs them all, in their order.
enum class Fate : uint8_t { kReturned, kReduced, kLimited, kWalked };

bool walks_in_order(const WindowCall& call) {
  const WindowFamily family = window_family(call.function);
  return family == WindowFamily::kRunning || family == WindowFamily::kNeighbour ||
         family == WindowFamily::kMoving;
}

Fate fate_below(const Plan& plan, Fate fate) {
  if (const auto* limit = plan.as<Limit>()) {
    const bool is_short = plan.row_count().value_or(limit->rows_spanned()) <= kMaxTopKRows;
    const bool is_near_an_end =
        limit->rows_spanned() <= kMaxTopKRows ||
        plan.input().row_count().value_or(kAllRows) - limit->offset <= kMaxTopKRows;
    return is_short && is_near_an_end ? Fate::kLimited : Fate::kReduced;
  }
  if (const auto* window = plan.as<Window>()) {
    const bool walks = fate == Fate::kWalked || std::ranges::any_of(window->calls, walks_in_order);
    return walks ? Fate::kWalked : Fate::kReduced;
  }
  if (plan.as<Project>() != nullptr || plan.as<NumberRows>() != nullptr) return fate;
  const bool passes_limits = plan.as<Filter>() != nullptr || plan.as<Sort>() != nullptr;
  return passes_limits && fate == Fate::kLimited ? fate : Fate::kReduced;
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
    const Plan narrowed = plan.keeping(needed);
    const Fate their_fate = fate_below(plan.as<Window>() != nullptr ? narrowed : plan, fate);
    std::vector<Plan> inputs;
    for (const Plan& input : plan.inputs()) inputs.push_back(resolve(input, below, their_fate));
    return narrowed.with_inputs(std::move(inputs));
  }

  const std::vector<ExprPtr> wanted = plan.keeping(needed).columns();
  if (std::optional<Columns> rows = cache->slot->find(wanted))
    return scan(wanted, std::move(*rows));

  // A caller that takes every column keeps them itself. Not so the bare columns of a sort or a
  // join, which may be row numbers by which it takes only some of its values.
  const bool is_first_use = !cache->slot->was_used();
  const bool is_bare = plan.input().as<Sort>() != nullptr || plan.input().as<Join>() != nullptr;
  const bool is_taken_whole =
      fate == Fate::kReturned && wanted.size() == cache->kept.size() && (is_first_use || !is_bare);
  const bool is_worth_skipping =
      wanted.empty() || fate == Fate::kLimited || (fate == Fate::kReduced && is_first_use);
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
