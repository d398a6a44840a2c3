#include "exec/row_guess.h"

#include <unordered_map>

namespace kote {
namespace {

class RowGuesser {
 public:
  size_t given_by(const Plan& plan) {
    if (const auto* scan = plan.as<Scan>()) return scanning(scan->rows.size());
    if (const auto* shared = plan.as<Shared>()) {
      if (!shared_rows_.contains(shared->serial))
        shared_rows_[shared->serial] = given_by(*shared->source);
      return scanning(shared_rows_[shared->serial]);
    }
    size_t rows = 0;
    for (const Plan& input : plan.inputs()) {
      const size_t more = given_by(input);
      rows = plan.as<Concat>() != nullptr ? rows + more : std::max(rows, more);
    }
    if (plan.as<Sort>() != nullptr || plan.as<Window>() != nullptr) return scanning(rows);
    if (plan.as<Aggregate>() != nullptr) return 1;
    if (const auto* top = plan.as<TopK>()) return std::min(rows, top->count);
    if (const auto* limit = plan.as<Limit>()) return limit->within(rows).size();
    return rows;
  }

  size_t scanned() const { return scanned_; }

 private:
  size_t scanning(size_t rows) {
    scanned_ += rows;
    return rows;
  }

  size_t scanned_ = 0;
  std::unordered_map<uint64_t, size_t> shared_rows_;
};

}  // namespace

RowGuess guess_rows(const Plan& plan) {
  RowGuesser guesser;
  const size_t given = guesser.given_by(plan);
  return {given, guesser.scanned()};
}

}  // namespace kote
