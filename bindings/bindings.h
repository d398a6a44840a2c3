// The only C++ that sees Python. src/kote/_engine.pyi documents what it exposes.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "column/array.h"
#include "expr/expr.h"
#include "plan/table.h"

namespace kote::python {

namespace nb = nanobind;

/// A plan or an expression is larger than the engine takes.
class LimitError : public PlanError {
 public:
  using PlanError::PlanError;
};

// Python's handles on the engine's shared, immutable objects.
struct ArrayHandle {
  ArrayPtr array;
  std::string name;
};
struct ExprHandle {
  ExprPtr expr;
};
struct TableHandle {
  TablePtr table;
};

std::vector<ExprPtr> unwrap(const std::vector<ExprHandle>& handles);

/// Keeps a Python object alive, and may be dropped on any thread.
Owner keep_alive(nb::object object);

/// A capsule of Arrow's C interface, which releases its contents unless a consumer has taken them.
template <class Struct>
nb::capsule arrow_capsule(const char* name) {
  return nb::capsule(new Struct{}, name, [](void* pointer) noexcept {
    auto* contents = static_cast<Struct*>(pointer);
    if (contents->release != nullptr) contents->release(contents);
    delete contents;
  });
}

void bind_types(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_exprs(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_files(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_text(nb::module_& module);

}  // namespace kote::python
