#pragma once

#include "bindings.h"
#include "io/remote/remote_file.h"

namespace kote::python {

struct RemoteFileHandle {
  std::shared_ptr<RemoteFile> file;
  /// What was adopted or expected last.
  Owner held = {};
};

}  // namespace kote::python
