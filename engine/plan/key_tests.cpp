#include "plan/key_tests.h"

#include <algorithm>

#include "expr/interning.h"
#include "plan/cost/estimator.h"
#include "plan/terms.h"

namespace kote {
namespace {

bool reads_text(const ExprPtr& term) {
  return any_part(term, [](const ExprPtr& part) { return part->type.is_string(); });
}

class KeyTester {
 public:
  KeyTester(const std::function<ExprPtr(const KeyPlace&)>& test, size_t num_passing)
      : test_(test), num_passing_(static_cast<double>(num_passing)) {}

  Plan operator()(const Plan& plan, const KeyPlace& place) const {
    if (place.key->can_fail) return plan;
    if (std::optional<Plan> deeper = below(plan, place)) return *deeper;
    const ExprPtr term = test_(place);
    if (!term) return plan;
    const auto* filter = plan.as<Filter>();
    if (filter == nullptr) return with_hint(plan, term).then(Filter{{term}});
    Terms terms = filter->terms;
    const auto is_costly = [](const ExprPtr& other) {
      return other->can_fail || reads_text(other);
    };
    terms.insert(std::ranges::find_if(terms, is_costly), term);
    return plan.with_inputs({with_hint(plan.input(), term)})
        .with_op(Filter{std::move(terms)})
        .keeping(columns_of(plan.columns()));
  }

 private:
  static Plan with_hint(const Plan& plan, const ExprPtr& term) {
    const auto* scan = plan.as<Scan>();
    if (scan == nullptr || scan->table->is_in_memory()) return plan;
    Scan informed = *scan;
    informed.hints.push_back(term);
    return plan.with_op(std::move(informed)).keeping(columns_of(plan.columns()));
  }

  std::optional<Plan> below(const Plan& plan, KeyPlace place) const {
    if (const auto* join = plan.as<Join>()) return below_join(plan, *join, place);
    if (plan.as<Cache>() != nullptr && is_mostly_unwanted(plan.input(), place.key)) {
      place.spares_work = true;
      return (*this)(plan.input(), place).keeping(columns_of(plan.columns()));
    }
    if (const auto* project = plan.as<Project>()) {
      place.key = inline_definitions(*project)(place.key);
    } else if (const auto* aggregate = plan.as<Aggregate>()) {
      if (!reads_only(place.key, exact_keys(*aggregate)) || aggregate->keys.empty())
        return std::nullopt;
      place = {inline_definitions({aggregate->keys})(place.key), true, true, place.joins_passed};
    } else if (plan.as<Sort>() != nullptr) {
      place.spares_work = true;
    } else if (plan.as<Filter>() != nullptr) {
      if (plan.input().as<Scan>() != nullptr) return std::nullopt;
    } else if (plan.as<Concat>() == nullptr) {
      return std::nullopt;
    }
    if (place.key->can_fail || place.key->depth > kMaxDepth) return std::nullopt;
    std::vector<Plan> inputs;
    for (const Plan& input : plan.inputs()) inputs.push_back((*this)(input, place));
    return with_same_columns(plan, std::move(inputs));
  }

  std::optional<Plan> below_join(const Plan& plan, const Join& join, KeyPlace place) const {
    // Without a limit, a long chain would be rebuilt once for each of its joins.
    constexpr size_t kMaxJoinsToPass = 12;
    if (join.kind == JoinKind::kFull || place.joins_passed++ == kMaxJoinsToPass)
      return std::nullopt;
    const ColumnSet right_columns = columns_of(join.right_columns);
    const bool is_right = reads_any(place.key, right_columns);
    if (is_right && (join.kind != JoinKind::kInner || !reads_only(place.key, right_columns)))
      return std::nullopt;
    std::vector<Plan> inputs = plan.inputs();
    Plan& own = is_right ? inputs.back() : inputs.front();
    Plan& other = is_right ? inputs.front() : inputs.back();
    const std::vector<ExprPtr>& own_keys = is_right ? join.right_keys : join.left_keys;
    const std::vector<ExprPtr>& other_keys = is_right ? join.left_keys : join.right_keys;
    const bool is_inner = join.kind == JoinKind::kInner;
    place.spares_work = true;
    for (size_t i = 0; i < own_keys.size() && !join.as_of; ++i) {
      if (!are_equal(own_keys[i], place.key)) continue;
      place.must_be_steady |= !is_inner;
      other = (*this)(other, {other_keys[i], true, place.must_be_steady, place.joins_passed});
    }
    own = (*this)(own, place);
    return with_same_columns(plan, std::move(inputs));
  }

  bool is_mostly_unwanted(const Plan& plan, const ExprPtr& key) const {
    constexpr double kManyRows = 100'000;
    Estimator estimator;
    return estimator.rows(plan) > kManyRows &&
           estimator.spread(plan, key).distinct > 8 * num_passing_;
  }

  static Plan with_same_columns(const Plan& plan, std::vector<Plan> inputs) {
    const Plan changed = plan.with_inputs(std::move(inputs));
    return changed.identity() == plan.identity() ? plan
                                                 : changed.keeping(columns_of(plan.columns()));
  }

  const std::function<ExprPtr(const KeyPlace&)>& test_;
  double num_passing_;
};

}  // namespace

Plan with_key_test(const Plan& plan, const ExprPtr& key,
                   const std::function<ExprPtr(const KeyPlace&)>& test, size_t num_passing) {
  return KeyTester(test, num_passing)(plan, {key});
}

}  // namespace kote
