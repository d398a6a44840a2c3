// Python's handles on the engine's shared, immutable objects.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "column/array.h"
#include "plan/plan.h"

namespace kote::python {

struct ArrayHandle {
  static ArrayHandle of(Vector values, std::string name) {
    return {std::make_shared<VectorArray>(std::move(values)), std::move(name)};
  }
  Vector values() const { return array->slice(0, array->size()); }

  ArrayPtr array;
  std::string name;
};

struct ExprHandle {
  /// Throws unless it is a literal.
  const Vector& constant() const;

  ExprPtr expr;
};

struct TableHandle {
  TablePtr table;
};

std::vector<ExprHandle> wrap(const std::vector<ExprPtr>& exprs);
std::vector<ExprPtr> unwrap(const std::vector<ExprHandle>& handles);
std::vector<ExprPtr> unwrap(const nanobind::args& handles);

/// A plan or an expression is larger than the engine takes.
class LimitError : public PlanError {
 public:
  using PlanError::PlanError;
};

// Whatever makes a larger plan or expression for Python goes through these. They throw LimitError.

ExprHandle checked(ExprPtr expr);
Plan checked(Plan plan);

}  // namespace kote::python
