#pragma once

#include <optional>
#include <string_view>

#include "plan/operators.h"

namespace kote {

/// What a plan needs to know about an aggregate. exec/aggregate/ has the accumulators.
struct AggregateFunction {
  enum class Takes : uint8_t {
    kAnything,
    /// Anything that can be compared.
    kOrdered,
    /// Booleans and numbers. Floats are computed on as float64.
    kNumbers,
    /// The same, with integers widened to 64 bits too.
    kWideNumbers,
    /// Booleans and numbers, all computed on as float64.
    kDoubles,
  };
  enum class Gives : uint8_t { kCount, kTotal, kLastArgument };

  std::string_view name;
  size_t arity;
  Takes takes;
  Gives gives;
  /// A row is skipped if any of this many leading arguments is missing.
  size_t num_required = arity;
  bool reads_values = true;
  bool depends_on_order = false;
};

const AggregateFunction& aggregate_function(std::string_view name);

/// `call` with its arguments cast to what its accumulator takes, and a new column for its result.
AggregateCall bind_aggregate(AggregateCall call);

/// Whether the order in which rows are added can change the result's last bits.
bool rounds(const AggregateCall& call);

/// Whether neither the groups' order nor any of their values depends on the order of the rows.
bool ignores_order(const Aggregate& aggregate);

}  // namespace kote
