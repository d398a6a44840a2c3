#include <algorithm>
#include <vector>

#include "column/gather.h"
#include "column/value_index.h"
#include "expr/kernels/families.h"

namespace kote {
namespace {

/// Beyond this many candidates, sorting them would cost more than pruning is likely to save.
constexpr size_t kMaxCandidatesToPruneBy = 10'000;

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

}  // namespace

FunctionPtr membership_function(const Vector& candidates) {
  const Type type = candidates.type();
  const auto index = std::make_shared<ValueIndex>(type);
  index->insert(flatten(candidates), Buffer::of<uint32_t>(candidates.size()).as<uint32_t>());
  return std::make_shared<const Function>(Function{
      .name = "is_in",
      .result_type =
          [type](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0] == type && type.kind != Kind::kFloat16;
            return fits ? std::optional(kBoolType) : std::nullopt;
          },
      .kernel = [index](Arguments in, const Type&) { return index->contains(in[0]); },
      .reads_masks = true,
      .bounds =
          [sorted = sorted_bounds(candidates)](std::span<const Bounds> in, ArgumentTypes,
                                               const Type&) {
            bool may_match = in[0].may_be_present;
            if (may_match && sorted && in[0].range) {
              const auto first = std::ranges::lower_bound(*sorted, in[0].range->min);
              may_match = first != sorted->end() && *first <= in[0].range->max;
            }
            return Bounds::of_truth(may_match, true, false);
          },
  });
}

}  // namespace kote
