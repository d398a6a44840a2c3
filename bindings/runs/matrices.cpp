#include <nanobind/ndarray.h>

#include "bindings.h"
#include "column/error.h"
#include "expr/kernels/row_products.h"
#include "gil.h"

namespace kote::python {
namespace {

template <class T>
using Matrix = nb::ndarray<T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

void multiply_matrix_rows(const Matrix<const double>& left, const Matrix<const double>& right,
                          const Matrix<double>& out) {
  if (left.shape(1) != right.shape(1) || out.shape(0) != left.shape(0) ||
      out.shape(1) != right.shape(0))
    fail("the shapes of the matrices do not fit");
  const WithoutGil released;
  multiply_rows({left.data(), left.shape(0)}, {right.data(), right.shape(0)}, left.shape(1),
                out.data());
}

}  // namespace

void bind_matrices(nb::module_& module) {
  using namespace nb::literals;
  module.def("multiply_rows", &multiply_matrix_rows, "left"_a, "right"_a, "out"_a.noconvert());
}

}  // namespace kote::python
