// TopK(Filter(Scan)) => Fetch(TopK(Filter(Scan))). Columns that only ride along are read for the
// winners alone, not for every row that leads for a while. The same goes for the last rows.
#include "plan/rules/rules.h"

namespace kote {

std::optional<Plan> fetch_late(const Plan& plan) {
  const auto* limit = plan.as<Limit>();
  const bool is_tail = limit != nullptr && limit->from_end && limit->rows_spanned() <= kMaxTopKRows;
  if (plan.as<TopK>() == nullptr && !is_tail) return std::nullopt;
  const auto* filter = plan.input().as<Filter>();
  const auto* scan = (filter != nullptr ? plan.input().input() : plan.input()).as<Scan>();
  if (scan == nullptr || scan->table->is_in_memory()) return std::nullopt;

  ColumnSet tested = columns_of(plan.exprs());
  tested.merge(columns_of(plan.input().exprs()));
  Scan narrow = *scan;
  narrow.columns.clear();
  Fetch fetch{scan->table, {}, scan->row_number};
  for (const TableColumn& each : scan->columns) {
    (tested.contains(each.column->column) ? narrow.columns : fetch.columns).push_back(each);
  }
  if (fetch.columns.empty()) return std::nullopt;

  Plan candidates(std::move(narrow));
  if (filter != nullptr) candidates = candidates.then(*filter);
  return candidates.then(plan.op()).then(std::move(fetch));
}

}  // namespace kote
