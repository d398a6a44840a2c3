#include "plan/aggregate_functions.h"

#include <algorithm>
#include <array>

#include "expr/traverse.h"

namespace kote {
namespace {

using enum AggregateFunction::Takes;
using enum AggregateFunction::Gives;

constexpr auto kAggregateFunctions = std::to_array<AggregateFunction>({
    {"count_rows", 0, kAnything, kCount, 0, false},
    {"count", 1, kAnything, kCount, 1, false},
    {"sum", 1, kNumbers, kTotal},
    {"prod", 1, kWideNumbers, kTotal},
    {"min", 1, kOrdered, kLastArgument},
    {"max", 1, kOrdered, kLastArgument},
    {"var", 1, kDoubles, kTotal},
    {"cov", 2, kDoubles, kTotal},
    {"corr", 2, kDoubles, kTotal},
    {"quantile_low", 1, kWideNumbers, kTotal},
    {"quantile_high", 1, kWideNumbers, kTotal},
    {"first", 1, kAnything, kLastArgument, 1, true, true},
    {"last", 1, kAnything, kLastArgument, 1, true, true},
    {"first_row", 1, kAnything, kLastArgument, 0, true, true},
    {"last_row", 1, kAnything, kLastArgument, 0, true, true},
    {"arg_min", 2, kAnything, kLastArgument, 1, true, true},
    {"arg_max", 2, kAnything, kLastArgument, 1, true, true},
    {"list", 2, kAnything, kTotal, 1, true, true},
    {"exact_sum", 1, kAnything, kTotal},
    {"exact_mean", 1, kAnything, kTotal},
    {"bit_and", 1, kWideNumbers, kLastArgument},
    {"bit_or", 1, kWideNumbers, kLastArgument},
    {"bit_xor", 1, kWideNumbers, kLastArgument},
});

Type total_type(const Type& type) {
  if (type.is_float()) return kDoubleType;
  return type.is_integer() && !type.is_signed_integer() ? Type{Kind::kUInt64} : kInt64Type;
}

Type result_type(const AggregateFunction& function, std::span<const ExprPtr> arguments) {
  if (function.gives == kCount) return kInt64Type;
  if (function.gives == kLastArgument) return arguments.back()->type;
  if (function.name == "list" || function.name == "exact_sum") return kTextType;
  return function.name == "exact_mean" ? Type{Kind::kFloat64} : total_type(arguments.back()->type);
}

}  // namespace

const AggregateFunction& aggregate_function(std::string_view name) {
  const auto* found = std::ranges::find(kAggregateFunctions, name, &AggregateFunction::name);
  if (found == kAggregateFunctions.end()) fail("no aggregate is called ", name);
  return *found;
}

AggregateCall bind_aggregate(AggregateCall call) {
  const AggregateFunction& function = aggregate_function(call.function);
  const auto require = [&](bool holds) {
    if (!holds) fail(call.function, " does not take these arguments");
  };
  require(call.arguments.size() == function.arity);
  const std::string name = call.arguments.empty()
                               ? call.function
                               : call.function + "_" + short_name(call.arguments.front());
  for (ExprPtr& argument : call.arguments) {
    const Type type = argument->type;
    if (function.takes == kOrdered) require(type.kind != Kind::kFloat16);
    if (function.takes <= kOrdered) continue;
    require(type.is_number() || type.kind == Kind::kBool);
    if (type.is_float() || function.takes == kDoubles) {
      argument = cast(argument, kDoubleType.with(type.missing));
    } else if (function.takes == kWideNumbers) {
      argument = cast(argument, total_type(type));
    }
  }
  if (function.name.starts_with("arg_")) {
    const Type& key = call.arguments.front()->type;
    require(!key.is_string() && key.kind != Kind::kFloat16);
  }
  if (function.name.starts_with("quantile")) require(call.parameter >= 0 && call.parameter <= 1);
  if (function.name == "list" || function.name.starts_with("exact_")) {
    const Type& first = call.arguments.front()->type;
    require(first == kInt64Type || (first.is_string() && function.name != "list"));
  }
  call.column = new_column(name, result_type(function, call.arguments));
  return call;
}

bool rounds(const AggregateCall& call) {
  return call.column->type.has_sentinel() && aggregate_function(call.function).gives == kTotal;
}

bool ignores_order(const Aggregate& aggregate) {
  const auto depends_on_order = [](const AggregateCall& call) {
    return aggregate_function(call.function).depends_on_order;
  };
  return (!aggregate.keep_order || aggregate.keys.empty()) &&
         std::ranges::none_of(aggregate.calls, depends_on_order);
}

}  // namespace kote
