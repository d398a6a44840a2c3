#include "column/missing.h"
#include "expr/kernels/families.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

bool is_bool(const Type& type) { return type.kind == Kind::kBool; }

/// `and` if `decisive` is 0, `or` if it is 1: that value settles the result even beside a missing
/// one.
template <uint8_t decisive>
Vector connect(Arguments in, const Type& /*result*/) {
  const Vector& a = in[0];
  const Vector& b = in[1];
  using Flags = Operand<uint8_t>;
  if (a.mask() == nullptr && b.mask() == nullptr) {
    return map_binary<uint8_t, uint8_t>(
        kBoolType, a, b, [](uint8_t x, uint8_t y) { return decisive != 0 ? x | y : x & y; });
  }
  const Vector a_missing = mask_of(a);
  const Vector b_missing = mask_of(b);
  const Vector is_settled = map_rows<uint8_t>(
      kBoolType, a.size(),
      [](uint8_t x, uint8_t x_missing, uint8_t y, uint8_t y_missing) {
        return ((x == decisive) & (x_missing == 0)) | ((y == decisive) & (y_missing == 0));
      },
      Flags(a), Flags(a_missing), Flags(b), Flags(b_missing));
  const Vector is_missing = map_rows<uint8_t>(
      kBoolType, a.size(),
      [](uint8_t settled, uint8_t x, uint8_t y) { return (settled ^ 1) & (x | y); },
      Flags(is_settled), Flags(a_missing), Flags(b_missing));
  return map_unary<uint8_t, uint8_t>(kBoolType, is_settled,
                                     [](uint8_t settled) { return settled ^ decisive ^ 1; })
      .with_mask(is_missing.values_buffer());
}

}  // namespace

void register_logic(FunctionRegistry& registry) {
  using Inputs = std::span<const Bounds>;
  registry.add({
      .name = "and",
      .result_type = same_type_signature(2, is_bool),
      .kernel = connect<0>,
      .reads_masks = true,
      .bounds =
          [](Inputs in, ArgumentTypes, const Type&) {
            return Bounds::of_truth(in[0].may_be_true() && in[1].may_be_true(),
                                    in[0].may_be_false() || in[1].may_be_false(),
                                    in[0].may_be_missing || in[1].may_be_missing);
          },
      .infix = "and",
  });
  registry.add({
      .name = "or",
      .result_type = same_type_signature(2, is_bool),
      .kernel = connect<1>,
      .reads_masks = true,
      .bounds =
          [](Inputs in, ArgumentTypes, const Type&) {
            return Bounds::of_truth(in[0].may_be_true() || in[1].may_be_true(),
                                    in[0].may_be_false() && in[1].may_be_false(),
                                    in[0].may_be_missing || in[1].may_be_missing);
          },
      .infix = "or",
  });
  registry.add({
      .name = "not",
      .result_type = same_type_signature(1, is_bool),
      .kernel =
          [](Arguments in, const Type& type) {
            return map_unary<uint8_t, uint8_t>(type, in[0], [](uint8_t x) { return x ^ 1; });
          },
      .bounds =
          [](Inputs in, ArgumentTypes, const Type&) {
            return Bounds::of_truth(in[0].may_be_false(), in[0].may_be_true(),
                                    in[0].may_be_missing);
          },
  });
  registry.add({
      .name = "xor",
      .result_type = same_type_signature(2, is_bool),
      .kernel =
          [](Arguments in, const Type& type) {
            return map_binary<uint8_t, uint8_t>(type, in[0], in[1], std::bit_xor<>());
          },
      .infix = "xor",
  });
}

}  // namespace kote
