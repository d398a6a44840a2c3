// Integers and decimals, for which overflow is an error. Operands of a sum have one scale.
#include "expr/kernels/map.h"
#include "expr/sql/casts/casts.h"
#include "expr/sql/scalar.h"

namespace kote::sql {
namespace {

enum class Operation : uint8_t { kAdd, kSubtract, kMultiply, kDivide, kRemainder };

[[noreturn]] void overflow(Operation operation, Wide a, Wide b, const Signature& types) {
  constexpr std::array kNames{"addition", "subtraction", "multiplication", "division", "division"};
  constexpr std::array kSymbols{" + ", " - ", " * ", " // ", " % "};
  std::string shown;
  append_decimal(shown, a, types.arguments[0].scale);
  append_decimal(shown += kSymbols[static_cast<size_t>(operation)], b, types.arguments[1].scale);
  fail<RangeError>("Overflow in ", kNames[static_cast<size_t>(operation)], " of ",
                   types.result.name, " (", shown, ")");
}

/// Operands and result of any exact types, row by row.
template <Operation operation>
Vector compute_exactly(Arguments in, const Signature& types) {
  using enum Operation;
  const Buffer lefts = unpack_wides(in[0]);
  const Buffer rights = unpack_wides(in[1]);
  const ExactRange range(types.result);
  RowWriter writer(types.result.engine, in);
  writer.fill([&](size_t row) -> std::optional<Wide> {
    const Wide a = lefts.as<Wide>()[row];
    const Wide b = rights.as<Wide>()[row];
    Wide result = 0;
    bool overflows = false;
    if constexpr (operation == kAdd) overflows = __builtin_add_overflow(a, b, &result);
    if constexpr (operation == kSubtract) overflows = __builtin_sub_overflow(a, b, &result);
    if constexpr (operation == kMultiply) overflows = __builtin_mul_overflow(a, b, &result);
    if constexpr (operation == kDivide || operation == kRemainder) {
      if (b == 0) return std::nullopt;
      overflows = b == -1 && a == range.min && types.result.family == Family::kInteger;
      if (!overflows) result = operation == kDivide ? a / b : a % b;
    }
    if (overflows || !range.holds(result)) overflow(operation, a, b, types);
    return result;
  });
  return writer.finish();
}

/// Wraps, and meanwhile notes the most bits that either operand has. Those nearly always show that
/// nothing overflowed; only otherwise are rows checked one by one.
template <Operation operation, class T>
Vector compute_hopefully(Arguments in, const Signature& types) {
  using Bits = std::make_unsigned_t<T>;
  static constexpr size_t kBlock = Operand<T>::kBlock;
  const size_t size = in[0].size();
  const Operand<T> left(in[0]);
  const Operand<T> right(in[1]);
  Vector result = Vector::allocate(types.result.engine, size);
  const auto [left_bits, right_bits] = vectorized(
      [](const Operand<T>* lefts, const Operand<T>* rights, size_t rows, Bits* __restrict out) {
        Bits seen_left = 0;
        Bits seen_right = 0;
        for (size_t row = 0; row < rows; row += kBlock) {
          const T* as = lefts->block_at(row);
          const T* bs = rights->block_at(row);
          for (size_t i = 0, count = std::min(kBlock, rows - row); i < count; ++i) {
            const auto a = static_cast<Bits>(as[i]);
            const auto b = static_cast<Bits>(bs[i]);
            // The highest bit that differs from the next is where the sign's copies end.
            seen_left |= a ^ (a << 1);
            seen_right |= b ^ (b << 1);
            if constexpr (operation == Operation::kAdd) out[row + i] = a + b;
            if constexpr (operation == Operation::kSubtract) out[row + i] = a - b;
            if constexpr (operation == Operation::kMultiply) out[row + i] = a * b;
          }
        }
        return std::pair(std::bit_width(Bits(seen_left >> 1)),
                         std::bit_width(Bits(seen_right >> 1)));
      },
      &left, &right, size, result.data<Bits>());
  const Wide a = Wide{1} << left_bits;
  const Wide b = Wide{1} << right_bits;
  const Wide most = operation == Operation::kMultiply ? a * b : a + b;
  return most <= ExactRange(types.result).max ? result : compute_exactly<operation>(in, types);
}

/// By a constant above 1, with a multiplication in place of the division.
template <Operation operation, class T>
Vector divide_by_constant(const Vector& values, T divisor) {
  const int shift = 63 + std::bit_width(static_cast<uint64_t>(divisor - 1));
  const auto multiplier = static_cast<uint64_t>((UnsignedWide{1} << shift) / divisor) + 1;
  Vector result = Vector::allocate(values.type(), values.size());
  const T* in = values.data<T>();
  T* out = result.data<T>();
  for (size_t row = 0, size = values.size(); row < size; ++row) {
    const auto sign = static_cast<uint64_t>(int64_t{in[row]} >> 63);
    const uint64_t magnitude = (static_cast<uint64_t>(int64_t{in[row]}) ^ sign) - sign;
    const auto high = static_cast<uint64_t>((UnsignedWide{magnitude} * multiplier) >> 64);
    const auto quotient = static_cast<T>(((high >> (shift - 64)) ^ sign) - sign);
    out[row] = operation == Operation::kDivide ? quotient : in[row] - (quotient * divisor);
  }
  return result;
}

template <Operation operation, class T>
Vector compute_narrow(Arguments in, const Signature& types) {
  if constexpr (operation == Operation::kDivide || operation == Operation::kRemainder) {
    if (in[1].is_constant() && *in[1].data<T>() > 1) {
      return divide_by_constant<operation>(in[0], *in[1].data<T>());
    }
    return map_values(types.result.engine, in, [&](T a, T b) -> std::optional<T> {
      if (b == 0) return std::nullopt;
      if (b == -1 && a == std::numeric_limits<T>::min()) overflow(operation, a, b, types);
      return operation == Operation::kDivide ? a / b : a % b;
    });
  } else {
    return compute_hopefully<operation, T>(in, types);
  }
}

template <Operation operation>
Vector compute_checked(Arguments in, const Signature& types) {
  const Type& type = types.result.engine;
  if (in[0].type() == type && in[1].type() == type) {
    if (type.kind == Kind::kInt64) return compute_narrow<operation, int64_t>(in, types);
    if (type.kind == Kind::kInt32) return compute_narrow<operation, int32_t>(in, types);
  }
  return compute_exactly<operation>(in, types);
}

Vector shift_left(Arguments in, const Signature& types) {
  const ExactRange range(types.result);
  return map_values(types.result.engine, in, [&](Wide value, Wide places) {
    const bool fits = value == 0 || (places < 127 && places >= 0 && value <= range.max >> places);
    if (value < 0 || places < 0 || !fits) {
      std::string shown;
      append_decimal(shown, value, 0);
      append_decimal(shown += " << ", places, 0);
      fail<RangeError>(value < 0 || places < 0 ? "A negative number" : "Overflow",
                       " in left shift (", shown, ")");
    }
    return value == 0 ? value : value << places;
  });
}

}  // namespace

void add_arithmetic(ScalarTable& table) {
  using enum Operation;
  table.add("checked_add", kFails, compute_checked<kAdd>);
  table.add("checked_sub", kFails, compute_checked<kSubtract>);
  table.add("checked_mul", kFails, compute_checked<kMultiply>);
  table.add("checked_div", kFails, compute_checked<kDivide>);
  table.add("checked_mod", kFails, compute_checked<kRemainder>);
  // For operands with which these cannot fail.
  table.add("exact_add", kTotal, compute_checked<kAdd>);
  table.add("exact_sub", kTotal, compute_checked<kSubtract>);
  table.add("exact_mul", kTotal, compute_checked<kMultiply>);
  table.add("exact_div", kTotal, compute_checked<kDivide>);
  table.add("exact_mod", kTotal, compute_checked<kRemainder>);

  table.add("shift_left", kFails, shift_left);
  table.add("shift_right", kTotal, [](Arguments in, const Signature& types) {
    const auto bits = static_cast<int>(8 * types.result.engine.width());
    return map_values(types.result.engine, in, [=](Wide value, Wide places) {
      return places < 0 || places >= bits ? 0 : value >> places;
    });
  });
  table.add_rows("wide_bit_and", kTotal, [](Wide a, Wide b) { return a & b; });
  table.add_rows("wide_bit_or", kTotal, [](Wide a, Wide b) { return a | b; });
  table.add_rows("wide_bit_xor", kTotal, [](Wide a, Wide b) { return a ^ b; });
}

}  // namespace kote::sql
