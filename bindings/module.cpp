#include "bindings.h"
#include "column/error.h"
#include "gil.h"

namespace kote::python {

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
  bind_functions(module);
  bind_text_functions(module);
  bind_sql_functions(module);
  bind_plans(module);
  bind_plan_views(module);
  bind_plan_questions(module);
  bind_files(module);
  bind_remote_files(module);
  bind_parquet_files(module);
  bind_csv_reading(module);
  bind_foreign_tables(module);
  bind_runs(module);
  bind_machine(module);
  bind_user_calls(module);
  bind_followed_call(module);
  bind_streams(module);
  bind_held_results(module);
  bind_in_memory(module);
  bind_matrices(module);
  bind_csv_writing(module);
  bind_parquet_writing(module);
  bind_arrow_results(module);
  bind_stored_parts(module);
  bind_segments(module);
  bind_boxing(module);
  bind_answers(module);
  bind_sql_tuples(module);
  bind_vector_cells(module);
  watch_forks_and_exit();
}
