#include "expr/kernels/position.h"

#include "column/gather.h"
#include "column/missing.h"
#include "column/value_index.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

constexpr size_t kMaxCandidatesToKeep = 1000;

class Positions {
 public:
  explicit Positions(const Vector& candidates) : index_(candidates.type()) {
    index_.insert(candidates, Buffer::of<uint32_t>(candidates.size()).as<uint32_t>());
    if (missing_flags(candidates) || index_.size() != candidates.size())
      fail("candidates must be distinct and present");
  }

  Vector of(const Vector& values) const {
    const Vector ids = Vector::allocate(Type{Kind::kUInt32}, values.size());
    index_.find(values, ids.data<uint32_t>());
    return map_unary<int64_t, uint32_t>(kInt64Type, ids,
                                        [](uint32_t id) { return id == kNoId ? -1 : int64_t{id}; });
  }

 private:
  ValueIndex index_;
};

}  // namespace

FunctionPtr position_function(const Vector& candidates) {
  const auto positions = std::make_shared<const Positions>(flatten(candidates));
  const bool is_few = candidates.size() != 0 && candidates.size() <= kMaxCandidatesToKeep;
  return std::make_shared<const Function>(Function{
      .name = "position",
      .result_type =
          [type = candidates.type()](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0] == type && type.kind != Kind::kFloat16;
            return fits ? std::optional(kInt64Type) : std::nullopt;
          },
      .kernel = PositionKernel{[positions](const Vector& in) { return positions->of(in); },
                               is_few ? std::optional(compact(candidates)) : std::nullopt},
      .reads_masks = true,
  });
}

}  // namespace kote
