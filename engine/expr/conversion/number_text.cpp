// Numbers to and from their decimal text.

#include <charconv>
#include <cmath>

#include "column/missing.h"
#include "column/text_arena.h"
#include "expr/conversion/float_text.h"
#include "expr/kernels/families.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

/// `write(out, value)` returns the end of its text.
template <class T, class Write>
Vector format_numbers(const Vector& numbers, Write write) {
  const Buffer texts = Buffer::of<StringRef>(numbers.size());
  TextArena arena;
  std::array<char, max_float_bytes({})> digits{};
  for (size_t row = 0; row < numbers.size(); ++row) {
    const char* end = write(digits.data(), numbers.data<T>()[row]);
    texts.as<StringRef>()[row] =
        arena.keep(StringRef::from_padded(digits.data(), end - digits.data()));
  }
  return Vector::flat(kTextType, numbers.size(), texts, missing_flags(numbers), arena.owner());
}

Vector format_integers(Arguments in, const Type& /*result*/) {
  return format_numbers<int64_t>(in[0], write_signed);
}

Vector format_floats(Arguments in, const Type& /*result*/) {
  return format_numbers<double>(
      in[0], [](char* out, double value) { return write_float(out, value, {}); });
}

template <class T>
Vector parse_numbers(Arguments in, const Type& type) {
  const Vector numbers = Vector::allocate(type, in[0].size());
  const Buffer is_bad = Buffer::allocate(numbers.size());
  for (size_t row = 0; row < numbers.size(); ++row) {
    const StringRef& text = in[0].data<StringRef>()[row];
    const char* end = text.data() + text.size();
    T value{};
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    numbers.data<T>()[row] = value;
    is_bad.as()[row] = error != std::errc() || stop != end || !std::isfinite(value);
  }
  return numbers.with_mask(is_bad);
}

}  // namespace

void register_number_text(FunctionRegistry& registry) {
  registry.add({.name = "format_integer",
                .result_type = fixed_signature({kInt64Type}, kTextType),
                .kernel = format_integers});
  registry.add({
      .name = "format_float",
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0].kind == Kind::kFloat64;
            return fits ? std::optional(kTextType) : std::nullopt;
          },
      .kernel = format_floats,
      .reads_masks = true,
  });
  registry.add({.name = "parse_integer",
                .result_type = fixed_signature({kTextType}, kInt64Type),
                .kernel = parse_numbers<int64_t>});
  registry.add({.name = "parse_float",
                .result_type = fixed_signature({kTextType}, Type{Kind::kFloat64}),
                .kernel = parse_numbers<double>});
}

}  // namespace kote
