#include "expr/function.h"

#include <algorithm>

#include "column/gather.h"
#include "column/missing.h"
#include "column/selection.h"
#include "expr/kernels/families.h"

namespace kote {

namespace {

/// What lies under a mask is arbitrary, so a failure counts only if it recurs without those rows.
Vector apply_around_mask(const Function& function, std::span<Vector> arguments, const Type& result,
                         const Buffer& mask) {
  try {
    return function.kernel(arguments, result);
  } catch (const DataError&) {
    const size_t size = arguments.front().size();
    const Vector masked = Vector::flat(kBoolType, size, mask, mask);
    const Selection present = Selection::of_present(masked);
    if (present.count() == 0) return Vector::missing(result, size);
    for (Vector& argument : arguments) argument = present.apply(argument).with_mask({});
    const Buffer places = Buffer::zeroed(size * sizeof(uint32_t));
    uint32_t next = 0;
    present.for_each([&](size_t row) { places.as<uint32_t>()[row] = next++; });
    return gather(function.kernel(arguments, result),
                  std::span<const uint32_t>(places.as<uint32_t>(), size));
  }
}

}  // namespace

Vector Function::apply(std::span<Vector> arguments, const Type& result) const {
  const size_t size = arguments.front().size();
  if (can_fail && size == 0) return Vector::allocate(result, 0);
  if (std::ranges::all_of(arguments, &Vector::is_constant)) {
    for (Vector& argument : arguments) argument = flatten(argument.slice(0, 1));
    return apply(arguments, result).repeat(0, size);
  }
  for (Vector& argument : arguments) {
    if (argument.is_encoded()) argument = flatten(argument);
  }
  if (reads_masks) return kernel(arguments, result);

  Buffer mask;
  for (const Vector& argument : arguments) {
    if (argument.is_flat()) {
      mask = merge_masks(mask, argument.mask_buffer(), size);
    } else if (argument.mask() != nullptr) {
      return Vector::missing(result, size);
    }
  }
  Vector values = can_fail && mask ? apply_around_mask(*this, arguments, result, mask)
                                   : kernel(arguments, result);
  return mask ? mark_missing(flatten(values), mask) : values;
}

const FunctionRegistry& FunctionRegistry::builtin() {
  static const FunctionRegistry* registry = [] {
    auto* all = new FunctionRegistry;
    register_arithmetic(*all);
    register_comparisons(*all);
    register_conditionals(*all);
    register_fingerprint(*all);
    register_logic(*all);
    register_number_text(*all);
    register_time_arithmetic(*all);
    register_time_fields(*all);
    sql::register_total_equality(*all);
    return all;
  }();
  return *registry;
}

void FunctionRegistry::add(Function function) {
  std::string name = function.name;
  functions_.emplace(std::move(name), std::make_shared<const Function>(std::move(function)));
}

FunctionPtr FunctionRegistry::find(std::string_view name) const {
  const auto found = functions_.find(name);
  if (found == functions_.end()) fail("no function is called ", name);
  return found->second;
}

}  // namespace kote
