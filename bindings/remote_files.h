#pragma once

#include "bindings.h"
#include "io/remote/remote_file.h"

namespace kote::python {

struct RemoteFileHandle {
  std::shared_ptr<RemoteFile> file;
  /// What was adopted or expected last.
  Owner held = {};
};

void bind_remote_files(nb::module_& module);

}  // namespace kote::python
