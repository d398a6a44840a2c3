// Turns a function of one row into a vectorised kernel.
#pragma once

#include <algorithm>
#include <array>

#include "column/cpu.h"
#include "expr/function.h"

namespace kote {

/// Presents a flat or constant vector as blocks of contiguous values. A constant is one block
/// over and over, so that one compiled loop serves every mix of the two.
template <class T>
class Operand {
 public:
  static constexpr size_t kBlock = 256;

  explicit Operand(const Vector& vector) : values_(vector.data<T>()), is_flat_(vector.is_flat()) {
    if (!is_flat_) std::fill_n(block_.data(), std::min(kBlock, vector.size()), *values_);
  }
  const T* block_at(size_t row) const { return is_flat_ ? values_ + row : block_.data(); }

 private:
  const T* values_;
  bool is_flat_;
  alignas(64) std::array<T, kBlock> block_;
};

/// A flat vector of `op(operands[row]...)`. Masks are ignored.
template <class Out, class Op, class... In>
Vector map_rows(const Type& type, size_t size, Op op, const Operand<In>&... operands) {
  constexpr size_t kBlock = Operand<Out>::kBlock;
  Vector result = Vector::allocate(type, size);
  for (size_t row = 0; row < size; row += kBlock) {
    vectorized(
        [](Op apply, size_t count, Out* __restrict out, const In*... in) {
          for (size_t i = 0; i < count; ++i) out[i] = static_cast<Out>(apply(In(in[i])...));
        },
        op, std::min(kBlock, size - row), result.data<Out>() + row, operands.block_at(row)...);
  }
  return result;
}

template <class Out, class In, class Op>
Vector map_unary(const Type& type, const Vector& input, Op op) {
  return map_rows<Out>(type, input.size(), op, Operand<In>(input));
}

template <class Out, class In, class Op>
Vector map_binary(const Type& type, const Vector& left, const Vector& right, Op op) {
  return map_rows<Out>(type, left.size(), op, Operand<In>(left), Operand<In>(right));
}

/// The signature of `arity` arguments of one type that `accepts`, with a result of that type.
inline auto same_type_signature(size_t arity, bool (*accepts)(const Type&)) {
  return [=](ArgumentTypes types) -> std::optional<Type> {
    const auto matches = [&](const Type& type) { return type == types[0] && accepts(type); };
    if (types.size() != arity || !std::ranges::all_of(types, matches)) return std::nullopt;
    return types[0];
  };
}

/// The signature of just these arguments.
inline auto fixed_signature(std::vector<Type> arguments, Type result) {
  return [arguments = std::move(arguments), result](ArgumentTypes types) {
    return std::ranges::equal(types, arguments) ? std::optional(result) : std::nullopt;
  };
}

}  // namespace kote
