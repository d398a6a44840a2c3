#include "expr/bounds.h"

namespace kote {

Bounds Bounds::of_constant(const Vector& value) {
  if (value.is_missing(0)) return {.range = {}, .may_be_missing = true, .may_be_present = false};
  Bounds bounds{.range = {}, .may_be_missing = false, .may_be_present = true};
  visit_type(value.type(), [&]<class T>(T) {
    const T& only = *value.data<T>();
    const bool is_ordered = only == only && value.type().kind != Kind::kFloat16;
    if (is_ordered) bounds.range = {to_bound(only), to_bound(only)};
  });
  return bounds;
}

Bounds Bounds::of_truth(bool may_be_true, bool may_be_false, bool may_be_missing) {
  return {.range = Range{int64_t{!may_be_false}, int64_t{may_be_true}},
          .may_be_missing = may_be_missing,
          .may_be_present = may_be_true || may_be_false};
}

}  // namespace kote
