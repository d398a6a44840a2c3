#pragma once

#include "bindings.h"
#include "io/file.h"

namespace kote::python {

struct FileHandle {
  std::shared_ptr<File> file;
};

/// A path need not be valid UTF-8.
std::string printable(const nb::str& name);
nb::bytes read_bytes(const ByteSource& source, size_t offset, size_t size);

void bind_csv_reading(nb::module_& module);

}  // namespace kote::python
