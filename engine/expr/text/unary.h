// Turns a function of one string into a Function.
#pragma once

#include <iomanip>
#include <span>

#include "expr/function.h"

namespace kote::text {

inline std::span<const StringRef> strings_of(const Vector& flat) {
  return {flat.data<StringRef>(), flat.size()};
}

/// A constant as `explain` shows it, in the name of the function that was prepared from it.
inline auto shown(const std::string& constant) { return std::quoted(constant, '\''); }

enum class Answers : uint8_t { kAlways, kSometimes };

/// `kernel` gets a flat vector, and may ignore its mask.
FunctionPtr unary(std::string name, Type result, std::function<Vector(const Vector&)> kernel,
                  Answers answers = Answers::kAlways);

/// A vector of `op(string)`. Strings that it returns may point into the input.
template <class Out, class Op>
Vector map_strings(const Type& type, const Vector& input, Op op) {
  Buffer values = Buffer::of<Out>(input.size());
  Out* out = values.as<Out>();
  for (const StringRef& string : strings_of(input)) *out++ = static_cast<Out>(op(string));
  return Vector::flat(type, input.size(), std::move(values), {},
                      type.is_string() ? input.text() : nullptr);
}

}  // namespace kote::text
