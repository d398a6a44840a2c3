#include "exec/sort/threshold.h"

namespace kote {
namespace {

ExprPtr truth(bool value) { return literal(Vector::constant<uint8_t>(kBoolType, value ? 1 : 0)); }

/// True where the key sorts before `threshold`, or ties with it if `or_ties`. It errs towards true.
ExprPtr sorts_before(const SortKey& key, const Vector& threshold, bool or_ties) {
  const auto [descending, missing_first] = key.order;
  if (threshold.is_missing(0)) {
    const ExprPtr is_missing = call("is_missing", {key.value});
    if (missing_first) return or_ties ? is_missing : truth(false);
    return or_ties ? truth(true) : call("not", {is_missing});
  }
  ExprPtr earlier = key.value;
  ExprPtr later = literal(threshold);
  if (descending) std::swap(earlier, later);
  const Type& type = key.value->type;
  // A comparison with NaN is false, so its negation is the one that keeps them.
  const bool keeps_nan = type.has_sentinel() ? missing_first : type.is_float();
  ExprPtr passes = keeps_nan ? call("not", {call(or_ties ? "gt" : "ge", {earlier, later})})
                             : call(or_ties ? "le" : "lt", {earlier, later});
  return type.has_sentinel() ? passes : call("coalesce", {passes, truth(missing_first)});
}

}  // namespace

std::vector<ExprPtr> threshold_terms(std::span<const SortKey> keys,
                                     std::span<const Vector> threshold, bool keep_ties) {
  // More keys than this settle next to nothing, and each makes the terms deeper.
  constexpr size_t kMaxKeys = 8;
  std::vector<ExprPtr> terms;
  ExprPtr is_ahead;
  const auto ahead_or = [&](const ExprPtr& test) {
    return is_ahead ? call("or", {is_ahead, test}) : test;
  };
  for (size_t i = 0; i < std::min(keys.size(), kMaxKeys); ++i) {
    terms.push_back(
        ahead_or(sorts_before(keys[i], threshold[i], keep_ties || i + 1 < keys.size())));
    is_ahead = ahead_or(sorts_before(keys[i], threshold[i], false));
  }
  return terms;
}

}  // namespace kote
