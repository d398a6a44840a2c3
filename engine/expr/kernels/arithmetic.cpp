#include <cmath>
#include <concepts>

#include "expr/kernels/families.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

/// Where integers wrap without undefined behaviour, even after promotion to int.
template <class T>
auto wrapping(T value) {
  if constexpr (std::floating_point<T>) {
    return value;
  } else {
    return static_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(value);
  }
}

template <class T>
struct Division {
  T quotient;
  T remainder;
};

/// Rounds down, so the remainder has the sign of the divisor.
template <std::integral T>
Division<T> floor_divide(T a, T b) {
  if (b == 0) return {0, 0};
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return {static_cast<T>(-wrapping(a)), 0};  // The least value would trap.
    const T remainder = static_cast<T>(a % b);
    if (remainder != 0 && (remainder < 0) != (b < 0)) {
      return {static_cast<T>((a / b) - 1), static_cast<T>(remainder + b)};
    }
  }
  return {static_cast<T>(a / b), static_cast<T>(a % b)};
}

/// The quotient comes from the exact remainder: floor(1 / 0.1) is 10, but 1 // 0.1 is 9.
template <std::floating_point T>
Division<T> floor_divide(T a, T b) {
  T remainder = std::fmod(a, b);
  if (b == 0) return {a / b, remainder};
  T quotient = (a - remainder) / b;
  if (remainder == 0) {
    remainder = std::copysign(T{0}, b);
  } else if ((remainder < 0) != (b < 0)) {
    remainder += b;
    quotient -= 1;
  }
  if (quotient == 0) return {std::copysign(T{0}, a / b), remainder};
  const T whole = std::floor(quotient);
  return {quotient - whole > T{0.5} ? whole + 1 : whole, remainder};
}

template <class T>
T power(T base, T exponent) {
  if constexpr (std::floating_point<T>) {
    return std::pow(base, exponent);
  } else {
    if (std::cmp_less(exponent, 0)) return 0;
    auto result = wrapping(T{1});
    for (auto square = wrapping(base); exponent != 0; exponent /= 2, square *= square) {
      if (exponent % 2 != 0) result *= square;
    }
    return static_cast<T>(result);
  }
}

template <class T>
T magnitude(T value) {
  if constexpr (std::floating_point<T>) {
    return std::fabs(value);
  } else {
    return std::cmp_less(value, 0) ? static_cast<T>(-wrapping(value)) : value;
  }
}

enum class Domain : uint8_t { kNumbers, kIntegers, kFloats };

template <Domain domain>
bool is_in_domain(const Type& type) {
  return (domain != Domain::kFloats && type.is_integer()) ||
         (domain != Domain::kIntegers && type.is_float());
}

template <size_t arity, Domain domain, class Op>
void add(FunctionRegistry& registry, const char* name, const char* infix, Op op) {
  const auto kernel = [op](Arguments in, const Type& type) {
    return visit_fixed(type, [&]<class T>(T) -> Vector {
      if constexpr (domain == (std::integral<T> ? Domain::kFloats : Domain::kIntegers)) {
        fail("no arithmetic kernel for ", type);
      } else if constexpr (arity == 1) {
        return map_unary<T, T>(type, in[0], op);
      } else {
        return map_binary<T, T>(type, in[0], in[1], op);
      }
    });
  };
  registry.add({.name = name,
                .result_type = same_type_signature(arity, is_in_domain<domain>),
                .kernel = kernel,
                .infix = infix});
}

}  // namespace

void register_arithmetic(FunctionRegistry& registry) {
  using enum Domain;
  add<2, kNumbers>(registry, "add", "+", [](auto a, auto b) { return wrapping(a) + wrapping(b); });
  add<2, kNumbers>(registry, "sub", "-", [](auto a, auto b) { return wrapping(a) - wrapping(b); });
  add<2, kNumbers>(registry, "mul", "*", [](auto a, auto b) { return wrapping(a) * wrapping(b); });
  add<2, kFloats>(registry, "div", "/", [](auto a, auto b) { return a / b; });
  add<2, kNumbers>(registry, "floordiv", "//",
                   [](auto a, auto b) { return floor_divide(a, b).quotient; });
  add<2, kNumbers>(registry, "mod", "%",
                   [](auto a, auto b) { return floor_divide(a, b).remainder; });
  add<2, kNumbers>(registry, "pow", "**", [](auto a, auto b) { return power(a, b); });
  add<1, kNumbers>(registry, "neg", "", [](auto a) { return -wrapping(a); });
  add<1, kNumbers>(registry, "abs", "", [](auto a) { return magnitude(a); });
  add<1, kFloats>(registry, "sqrt", "", [](auto a) { return std::sqrt(a); });
  add<2, kIntegers>(registry, "bit_and", "&", [](auto a, auto b) { return a & b; });
  add<2, kIntegers>(registry, "bit_or", "|", [](auto a, auto b) { return a | b; });
  add<2, kIntegers>(registry, "bit_xor", "^", [](auto a, auto b) { return a ^ b; });
  add<1, kIntegers>(registry, "bit_not", "", [](auto a) { return ~a; });
}

}  // namespace kote
