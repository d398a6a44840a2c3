#pragma once

#include <memory>
#include <span>
#include <vector>

#include "exec/run.h"
#include "expr/function.h"
#include "plan/operators.h"

namespace kote {

/// The state, for every group, of one or more aggregates of the same arguments. Belongs to one
/// thread at a time.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  virtual void grow_to(size_t num_groups) = 0;
  /// Adds row i of `arguments` to `groups[i]`. Arguments are flat, and missing only where the
  /// function keeps such rows. One that depends on order gets int64 positions as its last argument.
  virtual void add(std::span<const uint32_t> groups, Arguments arguments) = 0;
  /// The same for `num_rows` rows that all belong to group 0.
  virtual void add_to_first(size_t num_rows, Arguments arguments);
  /// No more rows will be added. After this, any number of threads may merge from it.
  virtual void seal() {}
  /// Adds group `from[i]` of `other`, a sealed accumulator of the same kind, to group `to[i]`.
  virtual void merge(const Accumulator& other, std::span<const uint32_t> from,
                     const uint32_t* to) = 0;
  /// A column for each of its calls.
  virtual std::vector<Vector> finish(Run& run) = 0;
};

using Calls = std::span<const AggregateCall* const>;

/// Whether one accumulator serves both, given that their arguments are the same.
bool share_state(const AggregateCall& a, const AggregateCall& b);
std::unique_ptr<Accumulator> make_accumulator(Calls calls);

// Each in the file of its name, in accumulators/.
std::unique_ptr<Accumulator> make_count();
std::unique_ptr<Accumulator> make_sum(Type argument, Type result);
std::unique_ptr<Accumulator> make_exact_sum(Calls calls);
std::unique_ptr<Accumulator> make_bitwise(const AggregateCall& call);
std::unique_ptr<Accumulator> make_list();
std::unique_ptr<Accumulator> make_product(Type result);
std::unique_ptr<Accumulator> make_extreme(Type type, bool is_max);
std::unique_ptr<Accumulator> make_variance(double ddof);
std::unique_ptr<Accumulator> make_covariance(const AggregateCall& call);
std::unique_ptr<Accumulator> make_pick(const AggregateCall& call);
std::unique_ptr<Accumulator> make_quantiles(Calls calls);

}  // namespace kote
