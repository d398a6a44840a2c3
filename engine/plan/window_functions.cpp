#include "plan/window_functions.h"

#include <algorithm>
#include <array>

#include "plan/aggregate_functions.h"

namespace kote {
namespace {

struct WindowFunction {
  std::string_view name;
  WindowFamily family;
};

constexpr auto kWindowFunctions = std::to_array<WindowFunction>({
    {"row_number", WindowFamily::kRowNumber},
    {"running_sum", WindowFamily::kRunning},
    {"running_kahan_sum", WindowFamily::kRunning},
    {"running_prod", WindowFamily::kRunning},
    {"running_min", WindowFamily::kRunning},
    {"running_max", WindowFamily::kRunning},
    {"smooth_gaps", WindowFamily::kRunning},
    {"smooth_mean", WindowFamily::kRunning},
    {"smooth_var", WindowFamily::kRunning},
    {"shift", WindowFamily::kNeighbour},
    {"fill", WindowFamily::kNeighbour},
    {"rank_first", WindowFamily::kRank},
    {"rank_min", WindowFamily::kRank},
    {"rank_max", WindowFamily::kRank},
    {"rank_average", WindowFamily::kRank},
    {"rank_dense", WindowFamily::kRank},
    {"moving_sum", WindowFamily::kMoving},
    {"moving_mean", WindowFamily::kMoving},
    {"moving_min", WindowFamily::kMoving},
    {"moving_max", WindowFamily::kMoving},
    {"moving_var", WindowFamily::kMoving},
    {"moving_median", WindowFamily::kMoving},
    {"moving_quantile", WindowFamily::kMoving},
    {"may_lead", WindowFamily::kLeaders},
    {"run_start", WindowFamily::kPositional},
    {"run_end", WindowFamily::kPositional},
    {"run_number", WindowFamily::kPositional},
    {"search", WindowFamily::kPositional},
    {"search_after", WindowFamily::kPositional},
    {"value_at", WindowFamily::kPositional},
    {"count_below", WindowFamily::kPositional},
});

constexpr std::string_view kFramed = "framed_";

/// Nothing if the function does not take these arguments.
std::optional<Type> window_result_type(const WindowCall& call) {
  const std::vector<Type> types = types_of(call.arguments);
  const auto given = [](bool holds, Type type) {
    return holds ? std::optional(type) : std::nullopt;
  };
  if (types.empty()) return given(call.function == "row_number", kInt64Type);
  const Type& type = types.front();
  const bool is_one_ordered = types.size() == 1 && type.kind != Kind::kFloat16;
  switch (window_family(call.function)) {
    case WindowFamily::kRunning: {
      if (call.function == "smooth_gaps") return given(types == std::vector{kDoubleType}, type);
      if (call.function.starts_with("smooth_")) {
        return given(types == std::vector{kDoubleType, kBoolType, kBoolType} &&
                         call.arguments[1]->is_literal() && call.arguments[2]->is_literal(),
                     type);
      }
      const bool is_wide = type.is_float() || (!type.is_string() && type.width() == 8);
      const bool takes = call.function == "running_kahan_sum" ? type.is_float() : is_wide;
      return given(is_one_ordered && takes, type);
    }
    case WindowFamily::kNeighbour:
      if (call.function == "fill") return given(types.size() == 1 && call.parameter >= 0, type);
      return given(types.size() == 2 && types.back() == type && call.arguments.back()->is_literal(),
                   type);
    case WindowFamily::kRank: return given(is_one_ordered, kDoubleType);
    case WindowFamily::kMoving: {
      const bool is_fraction = call.parameter >= 0 && call.parameter <= 1;
      if (call.function == "moving_quantile" && !is_fraction) return given(false, kDoubleType);
      const std::vector axis_too{kDoubleType, kInt64Type};
      return given(types == (call.frame.has_axis() ? axis_too : std::vector{kDoubleType}),
                   kDoubleType);
    }
    case WindowFamily::kLeaders:
      return given(is_one_ordered && !type.is_string() && call.parameter >= 1, kBoolType);
    case WindowFamily::kPositional:
      if (call.function == "value_at") return given(types == std::vector{type, kInt64Type}, type);
      if (call.function == "count_below" && type != kInt64Type) return std::nullopt;
      return given(call.function.starts_with("run_") ||
                       types == std::vector{type, type, kInt64Type, kInt64Type},
                   kInt64Type);
    case WindowFamily::kAggregate:
    case WindowFamily::kRowNumber: break;
  }
  return std::nullopt;
}

}  // namespace

WindowFamily window_family(std::string_view function) {
  if (function.starts_with(kFramed)) return WindowFamily::kPositional;
  const auto* found = std::ranges::find(kWindowFunctions, function, &WindowFunction::name);
  return found == kWindowFunctions.end() ? WindowFamily::kAggregate : found->family;
}

AggregateCall framed_aggregate(const WindowCall& call) {
  const std::string function = call.function.substr(kFramed.size());
  const auto ends =
      std::span(call.arguments)
          .subspan(std::min(aggregate_function(function).arity, call.arguments.size()));
  if (ends.empty() || ends.size() % 2 != 0 ||
      types_of(ends) != std::vector(ends.size(), kInt64Type))
    fail(call.function, " needs pairs of positions");
  const auto values = std::span(call.arguments).first(call.arguments.size() - ends.size());
  return bind_aggregate({{}, function, {values.begin(), values.end()}, call.parameter});
}

WindowCall bind_window_call(WindowCall call) {
  std::optional<Type> type;
  if (call.function.starts_with(kFramed)) {
    const AggregateCall bound = framed_aggregate(call);
    type = bound.column->type;
    std::ranges::copy(bound.arguments, call.arguments.begin());
  } else if (window_family(call.function) != WindowFamily::kAggregate) {
    type = window_result_type(call);
  } else if (call.function == "count_distinct") {
    if (call.arguments.size() == 1) type = kInt64Type;
  } else if (call.function == "mean") {
    if (bind_aggregate({{}, "sum", call.arguments}).column) type = kDoubleType;
  } else {
    AggregateCall bound = bind_aggregate({{}, call.function, call.arguments, call.parameter});
    type = bound.column->type;
    call.arguments = std::move(bound.arguments);
  }
  if (!type) fail(call.function, " does not take these arguments");
  std::string name = call.function;
  if (!call.arguments.empty()) name += join_text('_', short_name(call.arguments.front()));
  call.column = new_column(std::move(name), *type);
  return call;
}

}  // namespace kote
