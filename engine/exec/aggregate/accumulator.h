#pragma once

#include <memory>
#include <span>

#include "expr/function.h"
#include "plan/operators.h"

namespace kote {

/// One aggregate's state for every group. Belongs to one thread at a time.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  virtual void grow_to(size_t num_groups) = 0;
  /// Adds row i of `arguments` to `groups[i]`. Arguments are flat, and none is missing.
  virtual void add(std::span<const uint32_t> groups, Arguments arguments) = 0;
  /// The same for `num_rows` rows that all belong to group 0.
  virtual void add_to_first(size_t num_rows, Arguments arguments) = 0;
  /// Adds group `from[i]` of `other`, an accumulator of the same kind, to group `to[i]`.
  virtual void merge(const Accumulator& other, std::span<const uint32_t> from,
                     const uint32_t* to) = 0;
  virtual Vector finish() = 0;
};

std::unique_ptr<Accumulator> make_accumulator(const AggregateCall& call);

/// Whether the aggregate looks at its arguments' values, not just at which are missing.
bool reads_values(const AggregateCall& call);
/// Whether the order of additions can change the result's last bits.
bool rounds(const AggregateCall& call);

// Each in the file of its name.
std::unique_ptr<Accumulator> make_count();
std::unique_ptr<Accumulator> make_sum(Type argument, Type result);
std::unique_ptr<Accumulator> make_extreme(Type type, bool is_max);
std::unique_ptr<Accumulator> make_variance(double ddof);

}  // namespace kote
