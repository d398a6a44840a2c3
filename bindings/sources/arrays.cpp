#include <arrow/c/abi.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <mutex>
#include <unordered_map>

#include "bindings.h"
#include "exec/kept/whole_column.h"
#include "expr/sql/rows.h"
#include "gil.h"
#include "io/arrow_import.h"
#include "io/numpy_import.h"
#include "io/numpy_text.h"
#include "io/sql_arrow/arrow_column.h"
#include "plan/build.h"

namespace kote::python {
namespace {

/// An array over pandas' memory that can switch to a private copy before that memory is written.
class DetachableArray final : public Array {
 public:
  explicit DetachableArray(ArrayPtr array)
      : Array(array->type(), array->size()), array_(std::move(array)) {}

  Vector slice(size_t offset, size_t size) const override { return current()->slice(offset, size); }
  Vector take(std::span<const int64_t> rows) const override { return current()->take(rows); }

  void detach() {
    ArrayPtr copy = std::make_shared<VectorArray>(compact(slice(0, size())));
    const std::scoped_lock lock(mutex_);
    array_.swap(copy);
  }

 private:
  ArrayPtr current() const {
    const std::scoped_lock lock(mutex_);
    return array_;
  }

  mutable std::mutex mutex_;
  ArrayPtr array_;
};

/// The arrays made with each owner. Guarded by the GIL.
class Readers {
 public:
  void add(nb::handle owner, const std::shared_ptr<DetachableArray>& array) {
    if (by_owner_.size() >= sweep_at_) {
      std::erase_if(by_owner_, [](const auto& entry) { return entry.second.expired(); });
      sweep_at_ = (2 * by_owner_.size()) + 64;
    }
    by_owner_.emplace(owner.ptr(), array);
  }

  void detach(nb::handle owner) {
    // One at a time: detaching frees Python objects, which may run code that adds readers.
    for (auto entry = by_owner_.find(owner.ptr()); entry != by_owner_.end();
         entry = by_owner_.find(owner.ptr())) {
      const std::shared_ptr<DetachableArray> array = entry->second.lock();
      by_owner_.erase(entry);
      try {
        if (array) array->detach();
      } catch (const OutOfMemory&) {
        add(owner, array);
        throw;
      }
    }
  }

 private:
  std::unordered_multimap<PyObject*, std::weak_ptr<DetachableArray>> by_owner_;
  size_t sweep_at_ = 64;
};

Readers& readers() {
  static Readers all;
  return all;
}

/// The buffer protocol gives strides in bytes, which need not be a multiple of the item size.
std::pair<Strided, size_t> layout_of(nb::handle array, size_t width) {
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const bool fits = view.ndim == 1 && std::cmp_equal(view.itemsize, width);
  const std::pair<Strided, size_t> layout{{view.buf, fits ? view.strides[0] : 0},
                                          fits ? static_cast<size_t>(view.shape[0]) : 0};
  PyBuffer_Release(&view);
  if (!fits) fail("expected one dimension of ", width, "-byte values");
  return layout;
}

ArrayHandle from_numpy(nb::handle values, const Type& type, nb::handle mask, std::string name,
                       nb::handle owner) {
  const auto [layout, size] = layout_of(values, type.width());
  std::optional<Strided> mask_layout;
  if (!mask.is_none()) {
    const auto [flags, num_flags] = layout_of(mask, 1);
    if (num_flags != size) fail("a mask must be as long as its values");
    mask_layout = flags;
  }
  ArrayPtr array = strided_array(type, size, layout, mask_layout,
                                 keep_alive(nb::make_tuple(values, mask, owner)));
  if (owner.is_none()) return {std::move(array), std::move(name)};
  auto detachable = std::make_shared<DetachableArray>(std::move(array));
  readers().add(owner, detachable);
  return {std::move(detachable), std::move(name)};
}

ArrayHandle from_arrow(nb::handle chunks, const Type& type, std::string name) {
  const nb::object capsule = chunks.attr("__arrow_c_stream__")();
  auto& stream = capsule_contents<ArrowArrayStream>(capsule, "arrow_array_stream");
  return {import_arrow_column(stream, type), std::move(name)};
}

ArrayHandle sql_array(nb::handle chunks, const sql::SqlType& type, std::string name) {
  const nb::object capsule = chunks.attr("__arrow_c_stream__")();
  auto& stream = capsule_contents<ArrowArrayStream>(capsule, "arrow_array_stream");
  return {sql::import_sql_column(stream, type), std::move(name)};
}

ArrayHandle array_of(const nb::list& values, const Type& type) {
  sql::RowWriter writer(type, values.size());
  visit_type(type, [&]<class T>(T) {
    size_t row = 0;
    for (const nb::handle value : values) {
      if (value.is_none()) {
        writer.put_null(row++);
      } else if constexpr (std::is_same_v<T, StringRef>) {
        writer.put(row++, view_of(nb::cast<nb::bytes>(value)));
      } else {
        writer.put(row++, nb::cast<T>(value));
      }
    }
  });
  return ArrayHandle::of(writer.finish(), "constants");
}

using CodePoints = nb::ndarray<const uint32_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

ArrayHandle text_from_code_points(const CodePoints& points, const Settings& settings) {
  const size_t size = points.shape(0);
  const Plan rows = scan({}, Columns{.num_rows = size});
  const ExprPtr text = lookup(code_point_array(points.data(), size, points.shape(1), nullptr), "",
                              rows.columns().back());
  const WithoutGil no_gil;
  Run run(settings);
  return ArrayHandle::of(whole_column(rows, text, run), "text");
}

}  // namespace

void bind_arrays(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<ArrayHandle>(module, "Array")
      .def_static("from_numpy", &from_numpy, "values"_a, "type"_a, nb::kw_only(),
                  "mask"_a = nb::none(), "name"_a = "", "owner"_a = nb::none())
      .def_static("from_arrow", &from_arrow, "chunks"_a, "type"_a, nb::kw_only(), "name"_a = "")
      .def("__len__", [](const ArrayHandle& handle) { return handle.array->size(); });
  module.def("detach", [](nb::handle owner) { readers().detach(owner); }, "owner"_a);
  module.def("sql_array", &sql_array, "chunks"_a, "type"_a, "name"_a);
  module.def("array_of", &array_of, "values"_a, "type"_a);
  module.def("text_from_code_points", &text_from_code_points, "points"_a, "settings"_a);
}

}  // namespace kote::python
