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
constexpr size_t kMaxBitsPerCandidate = 1024;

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

/// For int64 that lie so close together that a bit for each in their range is a small table.
std::optional<MembershipTest> test_by_bits(const Vector& candidates) {
  if (candidates.type() != kInt64Type || candidates.size() == 0 || candidates.mask() != nullptr) {
    return std::nullopt;
  }
  const std::span values(candidates.data<int64_t>(), candidates.size());
  const auto base = static_cast<uint64_t>(std::ranges::min(values));
  const uint64_t last = static_cast<uint64_t>(std::ranges::max(values)) - base;
  if (last / kMaxBitsPerCandidate > values.size()) return std::nullopt;
  // The bit after the last stands for every value outside.
  const Buffer bits = Buffer::zeroed(((last + 1) / 8) + 1);
  for (const uint64_t value : values) bits.as()[(value - base) / 8] |= 1 << ((value - base) % 8);
  return [=](const Vector& in) {
    const auto* words = in.data<uint64_t>();
    const uint8_t* table = bits.as();
    const uint8_t* mask = in.mask();
    Vector found = Vector::allocate(kBoolType, in.size());
    for (size_t row = 0; uint8_t& flag : std::span(found.data<uint8_t>(), in.size())) {
      const uint64_t place = std::min(words[row] - base, last + 1);
      flag = (table[place / 8] >> (place % 8)) & (mask != nullptr ? mask[row] ^ 1 : 1);
      ++row;
    }
    return found;
  };
}

MembershipTest membership_test(const Vector& candidates) {
  if (std::optional<MembershipTest> test = test_by_bits(candidates)) return std::move(*test);
  const auto index = std::make_shared<ValueIndex>(candidates.type());
  index->insert(candidates, Buffer::of<uint32_t>(candidates.size()).as<uint32_t>());
  return [index](const Vector& in) { return index->contains(in); };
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
  const Type type = candidates.type();
  return std::make_shared<const Function>(Function{
      .name = "is_in",
      .result_type =
          [type](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0] == type && type.kind != Kind::kFloat16;
            return fits ? std::optional(kBoolType) : std::nullopt;
          },
      .kernel = [test = membership_test(flatten(candidates))](Arguments in,
                                                              const Type&) { return test(in[0]); },
      .reads_masks = true,
      .bounds = MembershipBounds{sorted_bounds(candidates)},
  });
}

}  // namespace kote
