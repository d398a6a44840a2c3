#include "conversions.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include "exec/kept/kept.h"
#include "exec/kept/whole_column.h"
#include "expr/conversion/conversions.h"
#include "expr/conversion/time_text.h"
#include "gil.h"
#include "io/code_points/code_points.h"
#include "plan/build.h"

namespace kote::python {
namespace {

ExprHandle within_depth(ExprPtr expr) {
  if (expr->depth > kMaxDepth)
    fail<LimitError>("an expression is more than ", kMaxDepth, " levels deep");
  return {std::move(expr)};
}

ExprHandle parse_time(const ExprHandle& text, std::optional<std::string> format, const Type& type,
                      const std::variant<int32_t, std::string>& offsets, bool is_lenient) {
  TimeParsing parsing{.format = std::move(format), .type = type, .is_lenient = is_lenient};
  if (const auto* seconds = std::get_if<int32_t>(&offsets)) {
    parsing.offsets = Offsets::kRequire;
    parsing.required_offset = *seconds;
  } else if (const auto& rule = std::get<std::string>(offsets); rule != "refuse") {
    if (rule != "apply" && rule != "ignore") fail("no rule for offsets is called ", rule);
    parsing.offsets = rule == "apply" ? Offsets::kApply : Offsets::kIgnore;
  }
  return within_depth(call(time_parser(parsing), {text.expr}));
}

using CodePoints = nb::ndarray<const uint32_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

ArrayHandle text_from_code_points(const CodePoints& points, const Settings& settings) {
  const size_t size = points.shape(0);
  const Plan rows = scan({}, Columns{.num_rows = size});
  const ExprPtr text = lookup(code_point_array(points.data(), size, points.shape(1), nullptr), "",
                              rows.columns().back());
  const WithoutGil no_gil;
  Run run(settings);
  return {std::make_shared<VectorArray>(whole_column(rows, text, run)), "text"};
}

}  // namespace

void bind_conversions(nb::module_& module) {
  using namespace nb::literals;
  module.def("parse_time", &parse_time, "text"_a, "format"_a.none(), "type"_a, nb::kw_only(),
             "offsets"_a = "refuse", "lenient"_a = false);
  module.def(
      "format_time",
      [](const ExprHandle& time, const std::string& format) {
        return within_depth(call(time_formatter(format), {time.expr}));
      },
      "time"_a, "format"_a);
  module.def(
      "count_edges",
      [](const ExprHandle& value, const ArrayHandle& edges, bool or_equal) {
        const Vector bounds = flatten(edges.array->slice(0, edges.array->size()));
        return within_depth(call(edge_counter(bounds, or_equal), {value.expr}));
      },
      "value"_a, "edges"_a, "or_equal"_a);
  module.def(
      "kept",
      [](const ExprHandle& value, size_t expected_rows, bool if_all_needed) {
        return within_depth(kept(value.expr, {expected_rows, if_all_needed}));
      },
      "value"_a, nb::kw_only(), "expected_rows"_a = 0, "if_all_needed"_a = false);
  module.def("text_from_code_points", &text_from_code_points, "points"_a, "settings"_a);
}

}  // namespace kote::python
