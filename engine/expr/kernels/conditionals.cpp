#include "column/concat.h"
#include "column/gather.h"
#include "column/missing.h"
#include "expr/kernels/families.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

template <class T>
Vector blend(const Type& type, const Vector& condition, const Vector& yes, const Vector& no) {
  return map_rows<T>(
      type, condition.size(), [](uint8_t pick, T a, T b) { return pick != 0 ? a : b; },
      Operand<uint8_t>(condition), Operand<T>(yes), Operand<T>(no));
}

/// `condition` has no mask.
Vector choose(const Vector& condition, const Vector& yes, const Vector& no) {
  const Type& type = yes.type();
  const size_t size = condition.size();
  const Vector values =
      visit_width(type.width(), [&]<class T>(T) { return blend<T>(type, condition, yes, no); });
  Buffer mask;
  if (yes.mask() != nullptr || no.mask() != nullptr) {
    mask = blend<uint8_t>(kBoolType, condition, mask_of(yes), mask_of(no)).values_buffer();
  }
  return Vector::flat(type, size, values.values_buffer(), mask, share_text(std::array{yes, no}));
}

Vector if_else(Arguments in, const Type& /*result*/) {
  if (in[0].is_constant())
    return !in[0].is_missing(0) && *in[0].data<uint8_t>() != 0 ? in[1] : in[2];
  return choose(Vector::flat(kBoolType, in[0].size(), true_flags(in[0])), in[1], in[2]);
}

Vector coalesce(Arguments in, const Type& /*result*/) {
  if (in[0].is_constant()) return in[0].is_missing(0) ? in[1] : in[0];
  const Buffer missing = missing_flags(in[0]);
  Vector present = in[0].with_mask({});
  return missing ? choose(Vector::flat(kBoolType, in[0].size(), missing), in[1], present) : present;
}

Vector only_if(Arguments in, const Type& type) {
  if (in[1].is_constant()) {
    const bool holds = !in[1].is_missing(0) && *in[1].data<uint8_t>() != 0;
    return holds ? in[0] : Vector::missing(type, in[0].size());
  }
  const Vector holds = Vector::flat(kBoolType, in[1].size(), true_flags(in[1]));
  const Vector fails =
      map_unary<uint8_t, uint8_t>(kBoolType, holds, [](uint8_t x) { return x ^ 1; });
  return mark_missing(flatten(in[0]), fails.values_buffer());
}

Bounds coalesce_bounds(std::span<const Bounds> in, ArgumentTypes /*types*/,
                       const Type& /*result*/) {
  const Bounds& first = in[0];
  const Bounds& second = in[1];
  if (!first.may_be_missing || !second.may_be_present) return first;
  Bounds either = second;
  if (!first.may_be_present) return either;
  either.range.reset();
  if (first.range && second.range) {
    either.range = {std::min(first.range->min, second.range->min),
                    std::max(first.range->max, second.range->max)};
  }
  return either;
}

}  // namespace

void register_conditionals(FunctionRegistry& registry) {
  registry.add({
      .name = "is_missing",
      .result_type =
          [](ArgumentTypes types) {
            return types.size() == 1 ? std::optional(kBoolType) : std::nullopt;
          },
      .kernel =
          [](Arguments in, const Type& type) {
            const Buffer missing = missing_flags(in[0]);
            return missing ? Vector::flat(type, in[0].size(), missing)
                           : Vector::constant<uint8_t>(type, 0, in[0].size());
          },
      .reads_masks = true,
      .bounds =
          [](std::span<const Bounds> in, ArgumentTypes, const Type&) {
            return Bounds::of_truth(in[0].may_be_missing, in[0].may_be_present, false);
          },
  });
  registry.add({
      .name = "coalesce",
      .result_type = same_type_signature(2, [](const Type&) { return true; }),
      .kernel = coalesce,
      .reads_masks = true,
      .bounds = coalesce_bounds,
  });
  registry.add({
      .name = "only_if",
      .result_type =
          [](ArgumentTypes types) {
            return types.size() == 2 && types[1] == kBoolType ? std::optional(types[0])
                                                              : std::nullopt;
          },
      .kernel = only_if,
      .reads_masks = true,
  });
  registry.add({
      .name = "if_else",
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = types.size() == 3 && types[0] == kBoolType && types[1] == types[2];
            return fits ? std::optional(types[1]) : std::nullopt;
          },
      .kernel = if_else,
      .reads_masks = true,
  });
}

}  // namespace kote
