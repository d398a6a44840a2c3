#include "exec/weight.h"

namespace kote {
namespace {

bool shares_values(const Vector& values) {
  return !values.is_flat() && values.stored().size() <= values.size();
}

}  // namespace

size_t text_weight(const Vector& strings) {
  // A sample, at a step that is prime so as not to fall in with a pattern.
  const size_t step = strings.size() < 1024 ? 1 : 31;
  const auto* stored = strings.stored().data<const StringRef>();
  size_t total = 0;
  for (size_t row = 0; row < strings.size(); row += step) {
    const size_t place = strings.is_constant() ? 0 : row;
    const size_t size = stored[strings.is_encoded() ? strings.codes()[row] : place].size();
    total += size > StringRef::kInline ? size : 0;
  }
  return total * step;
}

size_t flat_weight(const Vector& values) {
  return (values.size() * values.type().width()) +
         (values.type().is_string() ? text_weight(values) : 0);
}

size_t held_weight(const Vector& values) {
  return shares_values(values) ? values.row_bytes() : flat_weight(values);
}

size_t held_weight(const Vector& values, const Vector*& last) {
  const bool is_new = values.is_encoded() && shares_values(values) &&
                      std::exchange(last, &values.entries()) != &values.entries();
  return held_weight(values) + (is_new ? flat_weight(values.entries()) : 0);
}

size_t row_width(std::span<const ExprPtr> values) {
  size_t width = 0;
  for (const ExprPtr& value : values) width += value->type.width();
  return width;
}

}  // namespace kote
