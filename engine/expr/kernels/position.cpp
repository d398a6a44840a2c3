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
  explicit Positions(const Vector& candidates) {
    const size_t size = candidates.size();
    const Buffer ids = Buffer::of<uint32_t>(size);
    if (size == 0) return;
    if (candidates.type().is_string()) {
      strings_.insert({candidates.data<StringRef>(), size}, ids.as<uint32_t>());
    } else {
      words_.insert({key_words(candidates).as<uint64_t>(), size}, ids.as<uint32_t>());
    }
    if (missing_flags(candidates) || strings_.size() + words_.size() != size) {
      fail("candidates must be distinct and present");
    }
  }

  Vector of(const Vector& values) const {
    const size_t size = values.size();
    const Vector ids = Vector::allocate(Type{Kind::kUInt32}, size);
    if (values.type().is_string()) {
      strings_.find({values.data<StringRef>(), size}, ids.data<uint32_t>());
    } else {
      words_.find({key_words(values).as<uint64_t>(), size}, ids.data<uint32_t>());
    }
    return map_rows<int64_t>(
        kInt64Type, size,
        [](uint32_t id, uint8_t is_masked) {
          return ((id == kNoId) | (is_masked != 0)) != 0 ? -1 : int64_t{id};
        },
        Operand<uint32_t>(ids), Operand<uint8_t>(mask_of(values)));
  }

 private:
  WordIndex words_;
  StringIndex strings_;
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
