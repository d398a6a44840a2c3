#pragma once

#include "bindings.h"
#include "io/file.h"

namespace kote::python {

struct FileHandle {
  std::shared_ptr<File> file;
};

nb::bytes read_bytes(const ByteSource& source, size_t offset, size_t size);

}  // namespace kote::python
