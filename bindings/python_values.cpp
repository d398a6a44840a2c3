#include "python_values.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include "gil.h"

namespace kote::python {

Owner keep_alive(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            if (!nb::is_alive() || is_shut_out()) return;
            const WithGil gil;
            Py_DECREF(held);
          }};
}

std::string printable(const nb::str& name) {
  const auto bytes = nb::cast<nb::bytes>(name.attr("encode")("utf-8", "backslashreplace"));
  return {bytes.c_str(), bytes.size()};
}

nb::object to_numpy(const Buffer& buffer, size_t size, const Type& type) {
  const nb::capsule owner(new Buffer(buffer),
                          [](void* held) noexcept { delete static_cast<Buffer*>(held); });
  const Kind stored = type.has_ticks() ? Kind::kInt64 : type.kind;
  // Named, since the buffer protocol would give NumPy's `longlong`, a different scalar type.
  return nb::ndarray<nb::numpy, uint8_t>(buffer.as(), {size * type.width()}, owner)
      .cast()
      .attr("view")(name_of(stored == Kind::kDate ? Kind::kInt32 : stored));
}

}  // namespace kote::python
