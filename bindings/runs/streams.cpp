#include "runs/streams.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "exec/sort/sort.h"
#include "gil.h"
#include "io/parquet_output/text_codes.h"
#include "runs/runs.h"
#include "runs/user_calls.h"

namespace kote::python {

StreamHandle::StreamHandle(const Plan& plan, const std::vector<ExprHandle>& values,
                           const Settings& settings)
    : run_(settings, check_signals) {
  const std::vector<ExprPtr> outputs = unwrap(values);
  without_gil([&] { rows_.emplace(plan, outputs, run_); });
}

void StreamHandle::without_gil(const std::function<void()>& work) {
  const WithoutGil no_gil;
  const std::scoped_lock lock(turns_);
  run_.move_to_this_thread();
  const auto start = std::chrono::steady_clock::now();
  try {
    work();
  } catch (...) {
    rows_.reset();
    throw;
  }
  seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void StreamHandle::use(const std::function<void(RowStream&, Run&)>& work) {
  without_gil([&] {
    if (!rows_) fail("the stream is closed");
    work(*rows_, run_);
  });
}

void StreamHandle::close() {
  without_gil([&] { rows_.reset(); });
}

namespace {

Columns sorted_by(Columns piece, const std::vector<size_t>& columns, Run& run) {
  std::vector<SortColumn> keys;
  keys.reserve(columns.size());
  for (const size_t column : columns) keys.push_back({piece.vectors.at(column), {}});
  const Vector order = sort_order(std::move(keys), piece.num_rows, run);
  return gather_columns(std::move(piece.vectors), {order.data<int64_t>(), order.size()}, run);
}

std::optional<Result> next_piece(StreamHandle& stream, size_t num_rows,
                                 const std::vector<size_t>& sort_by, bool codes_text) {
  if (num_rows == 0) fail("a piece has at least one row");
  std::optional<Result> result;
  stream.use([&](RowStream& rows, Run& run) {
    Columns piece = rows.take_joined(num_rows);
    if (piece.num_rows == 0) return;
    const std::vector<Vector> coded =
        codes_text ? turn_text_into_codes(piece, run) : std::vector<Vector>();
    if (!sort_by.empty()) piece = sorted_by(std::move(piece), sort_by, run);
    ExportedRows exported = export_rows(std::move(piece), run);
    for (const Vector& values : coded) {
      ExportedColumn& column = exported.columns.emplace_back(ExportedColumn{kTextType});
      if (values.size() != 0) column.chunks.push_back(pack_text({&values, 1}));
    }
    result = Result{exported.num_rows, 0, std::move(exported.columns)};
  });
  return result;
}

}  // namespace

void bind_streams(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<StreamHandle>(module, "Stream")
      .def(nb::init<const Plan&, const std::vector<ExprHandle>&, const Settings&>(), "plan"_a,
           "values"_a, "settings"_a)
      .def("next", &next_piece, "rows"_a, nb::kw_only(), "sort_by"_a = nb::tuple(),
           "codes_text"_a = false)
      .def(
          "modest_count",
          [](StreamHandle& stream, size_t count) {
            stream.use([&](RowStream& rows, Run&) { count = rows.modest_count(count); });
            return count;
          },
          "rows"_a)
      .def("close", &StreamHandle::close)
      .def_prop_ro("bytes_read", &StreamHandle::bytes_read)
      .def_prop_ro("seconds", &StreamHandle::seconds);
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
}

}  // namespace kote::python
