#include "exec/aggregate/accumulator.h"

namespace kote {

std::unique_ptr<Accumulator> make_accumulator(const AggregateCall& call) {
  const std::string& function = call.function;
  if (!reads_values(call)) return make_count();
  const Type& argument = call.arguments.front()->type;
  if (function == "sum") return make_sum(argument, call.column->type);
  if (function == "min" || function == "max") return make_extreme(argument, function == "max");
  if (function == "var") return make_variance(call.parameter);
  fail("no accumulator for ", function);
}

bool reads_values(const AggregateCall& call) {
  return call.function != "count" && call.function != "count_rows";
}

bool rounds(const AggregateCall& call) { return call.column->type.is_float(); }

}  // namespace kote
