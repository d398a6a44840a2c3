#include "expr/kernels/number_text.h"

#include <charconv>
#include <cmath>

#include "column/text_arena.h"

namespace kote {
namespace {

constexpr Type kTextType{Kind::kString};

auto converting(Type from, Type to) {
  return [=](ArgumentTypes types) {
    return types.size() == 1 && types[0] == from ? std::optional(to) : std::nullopt;
  };
}

Vector format_integers(Arguments in, const Type& type) {
  const size_t size = in[0].size();
  const Buffer texts = Buffer::of<StringRef>(size);
  TextArena arena;
  std::array<char, 24> digits{};
  for (size_t row = 0; row < size; ++row) {
    const char* end = std::to_chars(digits.begin(), digits.end(), in[0].data<int64_t>()[row]).ptr;
    texts.as<StringRef>()[row] =
        arena.keep(StringRef::from_padded(digits.data(), end - digits.data()));
  }
  return Vector::flat(type, size, texts, {}, arena.owner());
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
                .result_type = converting(kInt64Type, kTextType),
                .kernel = format_integers});
  registry.add({.name = "parse_integer",
                .result_type = converting(kTextType, kInt64Type),
                .kernel = parse_numbers<int64_t>});
  registry.add({.name = "parse_float",
                .result_type = converting(kTextType, Type{Kind::kFloat64}),
                .kernel = parse_numbers<double>});
}

}  // namespace kote
