#pragma once

#include <optional>
#include <vector>

#include "column/integer_set.h"
#include "expr/function.h"

namespace kote {

/// The `bounds` of an `is_in` function, through which a scan also finds the candidates.
struct MembershipBounds {
  /// In order, without the missing ones. Nothing if they cannot be pruned by.
  std::optional<std::vector<Bound>> candidates;

  Bounds operator()(std::span<const Bounds> in, ArgumentTypes types, const Type& result) const;
};

/// `is_in` for an int64.
FunctionPtr membership_function(IntegerSet candidates);

}  // namespace kote
