// A wrapper written in Python would show in tracebacks, and take the blame for warnings.

#include "bindings.h"

namespace kote::python {
namespace {

struct FollowedCall {
  nb::object function;
  nb::object follow;
};

}  // namespace

void bind_followed_call(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<FollowedCall>(module, "FollowedCall")
      .def(nb::init<nb::object, nb::object>(), "function"_a, "follow"_a)
      .def("__call__",
           [](const FollowedCall& self, const nb::args& args, const nb::kwargs& kwargs) {
             return self.follow(self.function(*args, **kwargs), args, kwargs);
           });
}

}  // namespace kote::python
