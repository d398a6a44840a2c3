#include "bindings.h"
#include "boxing.h"
#include "column/error.h"
#include "conversions.h"
#include "files.h"
#include "followed_call.h"
#include "foreign_tables.h"
#include "functions.h"
#include "gil.h"
#include "in_memory.h"
#include "matrices.h"
#include "plan_views.h"
#include "sql_results.h"
#include "sql_scalars.h"
#include "sql_tuples.h"
#include "stored_parts.h"
#include "stored_tables.h"
#include "streams.h"
#include "vector_cells.h"

namespace kote::python {

Owner keep_alive(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            if (!nb::is_alive() || is_shut_out()) return;
            const WithGil gil;
            Py_DECREF(held);
          }};
}

namespace {

void bind_errors(nb::module_& module) {
  const nb::exception<PlanError> plan_error(module, "PlanError", PyExc_RuntimeError);
  const nb::exception<LimitError> limit_error(module, "LimitError", plan_error);
  const nb::exception<SourceError> source_error(module, "SourceError", PyExc_OSError);
  const nb::exception<DataError> data_error(module, "DataError", PyExc_ValueError);
  const nb::exception<ConversionError> conversion_error(module, "ConversionError", data_error);
  const nb::exception<RangeError> range_error(module, "RangeError", data_error);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const OutOfMemory& error) {
      PyErr_SetString(PyExc_MemoryError, error.what());
    }
  });
}

}  // namespace
}  // namespace kote::python

NB_MODULE(_engine, module) {
  using namespace kote::python;
  // Frames that are still alive at exit are no leak.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_types(module);
  bind_arrays(module);
  bind_exprs(module);
  bind_plans(module);
  bind_files(module);
  bind_csv_reading(module);
  bind_runs(module);
  bind_streams(module);
  bind_writers(module);
  bind_followed_call(module);
  bind_text(module);
  bind_functions(module);
  bind_sql_scalars(module);
  bind_sql_tuples(module);
  bind_sql_results(module);
  bind_stored_tables(module);
  bind_stored_parts(module);
  bind_segments(module);
  bind_conversions(module);
  bind_in_memory(module);
  bind_foreign_tables(module);
  bind_plan_views(module);
  bind_boxing(module);
  bind_answers(module);
  bind_matrices(module);
  bind_vector_cells(module);
  watch_forks_and_exit();
}
