#include "exec/progress.h"

#include <unordered_map>

#include "plan/plan.h"

namespace kote {
namespace {

/// Adds up the rows that a plan's pipelines will scan, as if its filters kept every row.
class ScanCounter {
 public:
  /// Returns a guess at the rows that `plan` gives.
  size_t visit(const Plan& plan) {
    if (const auto* scan = plan.as<Scan>()) return scanned(scan->rows.size());
    if (const auto* shared = plan.as<Shared>()) {
      if (!shared_rows_.contains(shared->serial))
        shared_rows_[shared->serial] = visit(*shared->source);
      return scanned(shared_rows_[shared->serial]);
    }
    size_t rows = 0;
    for (const Plan& input : plan.inputs()) {
      const size_t more = visit(input);
      rows = plan.as<Concat>() != nullptr ? rows + more : std::max(rows, more);
    }
    if (plan.as<Sort>() != nullptr || plan.as<Window>() != nullptr) return scanned(rows);
    if (plan.as<Aggregate>() != nullptr || plan.as<TopK>() != nullptr) return 0;
    return std::min(rows, plan.row_count().value_or(rows));
  }

  size_t total() const { return total_; }

 private:
  size_t scanned(size_t rows) {
    total_ += rows;
    return rows;
  }

  size_t total_ = 0;
  std::unordered_map<uint64_t, size_t> shared_rows_;
};

}  // namespace

void Progress::expect(const Plan& plan) {
  ScanCounter counter;
  counter.visit(plan);
  expect(counter.total());
}

}  // namespace kote
