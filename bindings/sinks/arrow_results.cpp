// SQL's results as Arrow's arrays.

#include <arrow/c/abi.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "gil.h"
#include "io/sql_arrow/arrow_result.h"
#include "plan/build.h"
#include "runs/streams.h"
#include "runs/user_calls.h"

namespace kote::python {
namespace {

using SqlTypes = std::vector<sql::SqlType>;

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

}  // namespace

void bind_arrow_results(nb::module_& module) {
  using namespace nb::literals;
  module.def("run_to_arrow", &run_to_arrow, "plan"_a, "values"_a, "types"_a, "as_views"_a,
             "settings"_a);
  module.def("next_arrow", &next_arrow, "stream"_a, "count"_a, "types"_a, "as_views"_a,
             "chunk_rows"_a);
}

}  // namespace kote::python
