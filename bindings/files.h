#pragma once

#include "bindings.h"
#include "io/file.h"

namespace kote::python {

struct FileHandle {
  std::shared_ptr<File> file;
};

void bind_csv_reading(nb::module_& module);

}  // namespace kote::python
