// Limit(Sort(in)) => Limit(TopK(in)), from whichever end is nearer.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> top_k(const Plan& plan) {
  const auto* sort = plan.as<Limit>() != nullptr ? plan.input().as<Sort>() : nullptr;
  if (sort == nullptr) return std::nullopt;
  Limit limit = *plan.as<Limit>();
  if (const std::optional<size_t> total = plan.input().row_count()) {
    const RowRange rows = limit.within(*total);
    const bool from_end = *total - rows.begin < rows.end;
    limit = {rows.size(), from_end ? *total - rows.end : rows.begin, from_end};
  }
  if (limit.rows_spanned() > kMaxTopKRows) return std::nullopt;
  Plan top = plan.input().input().then(TopK{sort->keys, limit.rows_spanned(), limit.from_end});
  return limit.offset == 0 ? top : top.then(limit);
}

}  // namespace kote
