// Small conversions between Python's objects and C++.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "column/buffer.h"
#include "column/type.h"

namespace kote::python {

namespace nb = nanobind;

/// Keeps a Python object alive, and may be dropped on any thread.
Owner keep_alive(nb::object object);

inline nb::bytes to_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// A path need not be valid UTF-8.
std::string printable(const nb::str& name);

/// The value of `Enum` that has the position of `name` among `names`.
template <class Enum>
Enum choice(std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail("unknown choice '", name, "'");
  return static_cast<Enum>(found - names.begin());
}

template <class Enum>
Enum choice(std::string_view name, std::initializer_list<std::string_view> names) {
  return choice<Enum>(name, std::span(names));
}

/// A NumPy array that shares `buffer`. Times are their ticks or days.
nb::object to_numpy(const Buffer& buffer, size_t size, const Type& type);

/// A capsule of Arrow's C interface, which releases its contents unless a consumer has taken them.
template <class Struct>
nb::capsule arrow_capsule(const char* name) {
  return nb::capsule(new Struct{}, name, [](void* pointer) noexcept {
    auto* contents = static_cast<Struct*>(pointer);
    if (contents->release != nullptr) contents->release(contents);
    delete contents;
  });
}

template <class Struct>
Struct& capsule_contents(const nb::object& capsule, const char* name) {
  void* contents = PyCapsule_GetPointer(capsule.ptr(), name);
  if (contents == nullptr) throw nb::python_error();
  return *static_cast<Struct*>(contents);
}

}  // namespace kote::python
