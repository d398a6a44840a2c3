// The way from the engine's values to Python objects, for functions and loops that need them.

#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "column/error.h"
#include "column/gather.h"
#include "column/hash.h"
#include "exec/execute.h"
#include "gil.h"
#include "plan/build.h"
#include "runs/user_calls.h"

namespace kote::python {
namespace {

/// Makes `str` objects, and gives the same one again while it remembers the text.
class TextBoxes {
 public:
  nb::object box(const StringRef& text) {
    if (slots_.empty()) slots_.resize(size_t{1} << kSlotBits);
    Slot& slot = slots_[hash_of(text) >> (64 - kSlotBits)];
    if (!slot.object || slot.text != text) {
      PyObject* made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), nullptr);
      if (made == nullptr) throw nb::python_error();
      slot = {text, nb::steal(made)};
    }
    return slot.object;
  }

 private:
  static constexpr int kSlotBits = 13;

  struct Slot {
    StringRef text{std::string_view()};
    nb::object object;
  };

  std::vector<Slot> slots_;
};

/// A NumPy array of one dimension and 8-byte items, to write to.
class Target {
 public:
  explicit Target(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_RECORDS) != 0) throw nb::python_error();
  }
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target() { PyBuffer_Release(&view_); }

  bool is_valid() const { return view_.ndim == 1 && view_.itemsize == sizeof(int64_t); }
  bool holds_objects() const { return std::string_view(view_.format) == "O"; }
  size_t size() const { return view_.shape[0]; }

  template <class T>
  T& at(size_t row) const {
    return *reinterpret_cast<T*>(static_cast<char*>(view_.buf) +
                                 (static_cast<Py_ssize_t>(row) * view_.strides[0]));
  }
  void put(size_t row, nb::object object) const {
    if (!object) throw nb::python_error();
    Py_XDECREF(std::exchange(at<PyObject*>(row), object.release().ptr()));
  }

 private:
  Py_buffer view_{};
};

/// One computed column, still in the engine's layout.
class Cells {
 public:
  Cells(Vector values, size_t bytes_read) : values_(std::move(values)), bytes_read_(bytes_read) {}

  size_t size() const { return values_.size(); }
  size_t bytes_read() const { return bytes_read_; }

  void copy_to(nb::handle array, size_t start, nb::handle missing) {
    const Target target(array);
    const Type& type = values_.type();
    if (!target.is_valid() || target.holds_objects() == type.has_ticks() ||
        start + target.size() > size()) {
      fail("cannot copy these cells to this array");
    }
    const Vector rows = flatten(values_.slice(start, target.size()));
    const auto fill = [&]<class T>(T, auto box) {
      const uint8_t* mask = rows.mask();
      for (size_t row = 0; row < rows.size(); ++row) {
        const bool is_masked = mask != nullptr && mask[row] != 0;
        target.put(row, is_masked ? nb::borrow(missing) : nb::steal(box(rows.data<T>()[row])));
      }
    };
    if (type.has_ticks()) {
      for (size_t row = 0; row < rows.size(); ++row)
        target.at<int64_t>(row) = rows.data<int64_t>()[row];
    } else if (type.is_string()) {
      fill(StringRef{}, [&](const StringRef& text) { return texts_.box(text).release(); });
    } else if (type.kind == Kind::kFloat64) {
      fill(double{}, PyFloat_FromDouble);
    } else if (type.kind == Kind::kInt64) {
      fill(int64_t{}, PyLong_FromLongLong);
    } else if (type.kind == Kind::kUInt64) {
      fill(uint64_t{}, PyLong_FromUnsignedLongLong);
    } else if (type.kind == Kind::kBool) {
      fill(uint8_t{}, PyBool_FromLong);
    } else {
      fail("cells of ", name_of(type.kind), " must be cast first");
    }
  }

 private:
  Vector values_;
  size_t bytes_read_;
  TextBoxes texts_;
};

std::vector<Cells> run_for_cells(const Plan& plan, const std::vector<ExprHandle>& values,
                                 const Settings& settings) {
  const Plan query = project(plan, unwrap(values), {});
  const WithoutGil no_gil;
  Run run(settings, check_signals);
  const Columns rows = run_query(query, run, {});
  std::vector<Cells> cells;
  for (const Vector& vector : rows.vectors) cells.emplace_back(vector, run.bytes_read());
  return cells;
}

}  // namespace

void bind_boxing(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Cells>(module, "Cells")
      .def("__len__", &Cells::size)
      .def_prop_ro("bytes_read", &Cells::bytes_read)
      .def("copy_to", &Cells::copy_to, "array"_a, "start"_a, "missing"_a.none());
  module.def("run_for_cells", &run_for_cells, "plan"_a, "values"_a, "settings"_a);
}

}  // namespace kote::python
