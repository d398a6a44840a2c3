#include "exec/aggregate/accumulator.h"

#include "plan/aggregate_functions.h"

namespace kote {

void Accumulator::add_to_first(size_t num_rows, Arguments arguments) {
  add({Buffer::zeroed(num_rows * sizeof(uint32_t)).as<uint32_t>(), num_rows}, arguments);
}

bool share_state(const AggregateCall& a, const AggregateCall& b) {
  const auto both = [&](std::string_view kind) {
    return a.function.starts_with(kind) && b.function.starts_with(kind);
  };
  return both("quantile") || both("exact_");
}

std::unique_ptr<Accumulator> make_accumulator(Calls calls) {
  const AggregateCall& call = *calls.front();
  const std::string& function = call.function;
  const AggregateFunction& traits = aggregate_function(function);
  if (!traits.reads_values) return make_count();
  if (function == "list") return make_list();
  if (traits.depends_on_order) return make_pick(call);
  const Type& argument = call.arguments.front()->type;
  if (function == "sum") return make_sum(argument, call.column->type);
  if (function.starts_with("exact_")) return make_exact_sum(calls);
  if (function.starts_with("bit_")) return make_bitwise(call);
  if (function == "prod") return make_product(call.column->type);
  if (function == "min" || function == "max") return make_extreme(argument, function == "max");
  if (function == "var") return make_variance(call.parameter);
  if (function == "cov" || function == "corr") return make_covariance(call);
  if (function.starts_with("quantile")) return make_quantiles(calls);
  fail("no accumulator for ", function);
}

}  // namespace kote
