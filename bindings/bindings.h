// Each function adds to the module what the file of its name binds. module.cpp gives their order.
#pragma once

#include "handles.h"
#include "python_values.h"

namespace kote::python {

// plans/
void bind_exprs(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_plan_questions(nb::module_& module);
void bind_plan_views(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_sql_functions(nb::module_& module);
void bind_text_functions(nb::module_& module);
void bind_types(nb::module_& module);
void bind_windows(nb::module_& module, nb::class_<Plan>& plan);

// runs/
void bind_followed_call(nb::module_& module);
void bind_held_results(nb::module_& module);
void bind_in_memory(nb::module_& module);
void bind_machine(nb::module_& module);
void bind_matrices(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_user_calls(nb::module_& module);

// sources/
void bind_arrays(nb::module_& module);
void bind_csv_reading(nb::module_& module);
void bind_files(nb::module_& module);
void bind_foreign_tables(nb::module_& module);
void bind_parquet_files(nb::module_& module);
void bind_remote_files(nb::module_& module);

// sinks/
void bind_arrow_results(nb::module_& module);
void bind_csv_writing(nb::module_& module);
void bind_parquet_writing(nb::module_& module);

// store/
void bind_segments(nb::module_& module);
void bind_stored_parts(nb::module_& module);

// objects/
void bind_answers(nb::module_& module);
void bind_boxing(nb::module_& module);
void bind_sql_tuples(nb::module_& module);
void bind_vector_cells(nb::module_& module);

}  // namespace kote::python
