// Cells that are NumPy arrays of floats, as vectors in place.

#include <nanobind/stl/string.h>

#include <cmath>
#include <optional>
#include <string_view>

#include "bindings.h"
#include "column/missing.h"

namespace kote::python {
namespace {

struct CellBytes {
  std::string_view bytes;
  size_t element_width;
};

/// They stay where they are for as long as the NumPy array lives.
std::optional<CellBytes> floats_of(nb::handle array) {
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_ND | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const std::string_view format = view.format;
  const bool fits = view.ndim == 1 && (format == "f" || format == "d") && view.len <= UINT32_MAX;
  const CellBytes cell{{static_cast<const char*>(view.buf), static_cast<size_t>(view.len)},
                       static_cast<size_t>(view.itemsize)};
  PyBuffer_Release(&view);
  return fits ? std::optional(cell) : std::nullopt;
}

bool is_missing_cell(nb::handle cell) {
  return cell.is_none() || (PyFloat_Check(cell.ptr()) && std::isnan(PyFloat_AS_DOUBLE(cell.ptr())));
}

nb::object view_vector_cells(const nb::tuple& cells, const std::string& name) {
  const nb::object ndarray = nb::module_::import_("numpy").attr("ndarray");
  const Buffer vectors = Buffer::zeroed(cells.size() * sizeof(StringRef));
  const Buffer mask = Buffer::zeroed(cells.size());
  size_t width = 0;
  size_t shortest = SIZE_MAX;
  size_t longest = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    const nb::handle cell = cells[row];
    if (!cell.type().is(ndarray)) {
      if (!is_missing_cell(cell)) return nb::none();
      mask.as()[row] = 1;
      continue;
    }
    const std::optional<CellBytes> floats = floats_of(cell);
    if (!floats || (width != 0 && floats->element_width != width)) return nb::none();
    width = floats->element_width;
    shortest = std::min(shortest, floats->bytes.size());
    longest = std::max(longest, floats->bytes.size());
    vectors.as<StringRef>()[row] = StringRef(floats->bytes);
  }
  if (width == 0) return nb::none();
  const bool has_missing = any_flag(mask.as(), cells.size());
  const Vector all = Vector::flat(kTextType, cells.size(), vectors, has_missing ? mask : Buffer(),
                                  keep_alive(cells));
  return nb::make_tuple(ArrayHandle::of(all, name), width, shortest / width, longest / width);
}

}  // namespace

void bind_vector_cells(nb::module_& module) {
  using namespace nb::literals;
  module.def("view_vector_cells", &view_vector_cells, "cells"_a, "name"_a);
}

}  // namespace kote::python
