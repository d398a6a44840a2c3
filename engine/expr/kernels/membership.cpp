#include "expr/kernels/membership.h"

#include <algorithm>
#include <vector>

#include "column/gather.h"
#include "column/value_index.h"
#include "expr/kernels/families.h"

namespace kote {
namespace {

/// Beyond this many candidates, sorting them would cost more than pruning is likely to save.
constexpr size_t kMaxCandidatesToPruneBy = 10'000;
constexpr size_t kMaxBytesPerCandidate = 128;

/// In order. Nothing if there are too many, or one is a NaN, which no range covers.
std::optional<std::vector<Bound>> sorted_bounds(const Vector& candidates) {
  if (candidates.size() > kMaxCandidatesToPruneBy) return std::nullopt;
  std::vector<Bound> bounds;
  for (size_t row = 0; row < candidates.size(); ++row) {
    Bounds candidate = Bounds::of_constant(candidates.repeat(row));
    if (!candidate.may_be_present) continue;
    if (!candidate.range) return std::nullopt;
    bounds.push_back(std::move(candidate.range->min));
  }
  std::ranges::sort(bounds);
  return bounds;
}

using MembershipTest = std::function<Vector(const Vector&)>;

MembershipTest test_by_bits(IntegerSet candidates) {
  return [set = std::move(candidates)](const Vector& in) { return set.contains(in); };
}

MembershipTest membership_test(const Vector& candidates) {
  if (candidates.type() == kInt64Type && candidates.mask() == nullptr) {
    const std::span values(candidates.data<int64_t>(), candidates.size());
    IntegerSet set;
    if (set.try_add(values, kMaxBytesPerCandidate * values.size()))
      return test_by_bits(std::move(set));
  }
  const auto index = std::make_shared<ValueIndex>(candidates.type());
  index->insert(candidates, Buffer::of<uint32_t>(candidates.size()).as<uint32_t>());
  return [index](const Vector& in) { return index->contains(in); };
}

FunctionPtr function_of(Type type, MembershipTest test, MembershipBounds bounds) {
  return std::make_shared<const Function>(Function{
      .name = "is_in",
      .result_type =
          [type](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0] == type && type.kind != Kind::kFloat16;
            return fits ? std::optional(kBoolType) : std::nullopt;
          },
      .kernel = [test = std::move(test)](Arguments in, const Type&) { return test(in[0]); },
      .reads_masks = true,
      .bounds = std::move(bounds),
  });
}

}  // namespace

Bounds MembershipBounds::operator()(std::span<const Bounds> in, ArgumentTypes /*types*/,
                                    const Type& /*result*/) const {
  bool may_match = in[0].may_be_present;
  if (may_match && candidates && in[0].range) {
    const auto first = std::ranges::lower_bound(*candidates, in[0].range->min);
    may_match = first != candidates->end() && *first <= in[0].range->max;
  }
  return Bounds::of_truth(may_match, true, false);
}

FunctionPtr membership_function(const Vector& candidates) {
  return function_of(candidates.type(), membership_test(flatten(candidates)),
                     {sorted_bounds(candidates)});
}

FunctionPtr membership_function(IntegerSet candidates) {
  if (const auto few = candidates.values(kMaxCandidatesToPruneBy)) return membership_function(*few);
  return function_of(kInt64Type, test_by_bits(std::move(candidates)), {});
}

}  // namespace kote
