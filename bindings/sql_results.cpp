// SQL's columns from and to Arrow, and what a result needs of a stream.
#include "sql_results.h"

#include <arrow/c/abi.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "gil.h"
#include "io/sql_arrow/arrow_column.h"
#include "io/sql_arrow/arrow_result.h"
#include "plan/build.h"
#include "streams.h"

namespace kote::python {
namespace {

using SqlTypes = std::vector<sql::SqlType>;

ArrayHandle sql_array(nb::handle chunks, const sql::SqlType& type, std::string name) {
  const nb::object capsule = chunks.attr("__arrow_c_stream__")();
  void* stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  if (stream == nullptr) throw nb::python_error();
  return {sql::import_sql_column(*static_cast<ArrowArrayStream*>(stream), type), std::move(name)};
}

nb::list as_capsules(sql::ArrowColumns columns) {
  nb::list lists;
  for (std::vector<sql::ArrowChunk>& chunks : columns) {
    nb::list capsules;
    for (sql::ArrowChunk& chunk : chunks) {
      const nb::capsule capsule = arrow_capsule<ArrowArray>("arrow_array");
      std::move(chunk).move_to(*static_cast<ArrowArray*>(capsule.data()));
      capsules.append(capsule);
    }
    lists.append(capsules);
  }
  return lists;
}

sql::TextLayout text_layout(bool as_views) {
  return as_views ? sql::TextLayout::kViews : sql::TextLayout::kOffsets;
}

std::pair<nb::list, size_t> run_to_arrow(const Plan& plan, const std::vector<ExprHandle>& values,
                                         const SqlTypes& types, bool as_views,
                                         const Settings& settings) {
  const Plan query = project(plan, unwrap(values), {});
  Run run(settings, check_signals);
  sql::ArrowColumns columns;
  {
    const WithoutGil no_gil;
    columns = sql::query_to_arrow(query, types, text_layout(as_views), run);
  }
  return {as_capsules(std::move(columns)), run.bytes_read()};
}

nb::list next_arrow(StreamHandle& stream, size_t count, const SqlTypes& types, bool as_views,
                    size_t chunk_rows) {
  sql::ArrowColumns columns;
  stream.use([&](RowStream& rows, Run& run) {
    columns =
        sql::batches_to_arrow(rows.take(count), chunk_rows, types, text_layout(as_views), run);
  });
  return as_capsules(std::move(columns));
}

bool is_plain_reading(const Plan& plan) {
  const bool is_plain = plan.as<Scan>() != nullptr || plan.as<Filter>() != nullptr ||
                        plan.as<Project>() != nullptr || plan.as<Limit>() != nullptr ||
                        plan.as<Sort>() != nullptr || plan.as<Concat>() != nullptr;
  return is_plain && std::ranges::none_of(plan.exprs(), &Expr::can_fail) &&
         std::ranges::all_of(plan.inputs(), is_plain_reading);
}

}  // namespace

void bind_sql_results(nb::module_& module) {
  using namespace nb::literals;
  module.def("sql_array", &sql_array, "chunks"_a, "type"_a, "name"_a);
  module.def("run_to_arrow", &run_to_arrow, "plan"_a, "values"_a, "types"_a, "as_views"_a,
             "settings"_a);
  module.def("next_arrow", &next_arrow, "stream"_a, "count"_a, "types"_a, "as_views"_a,
             "chunk_rows"_a);
  module.def(
      "compute_ahead",
      [](StreamHandle& stream, size_t count) {
        stream.use([&](RowStream& rows, Run&) { rows.put_back(rows.take(count)); });
      },
      "stream"_a, "count"_a);
  module.def(
      "skip_rows",
      [](StreamHandle& stream, size_t count) {
        stream.use([&](RowStream& rows, Run&) { rows.take(count); });
      },
      "stream"_a, "count"_a);
  module.def("is_plain_reading", &is_plain_reading, "plan"_a);
}

}  // namespace kote::python
