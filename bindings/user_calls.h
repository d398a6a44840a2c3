// Which of the user's calls a thread is in: whose progress to show, and who may interrupt it.
#pragma once

#include "bindings.h"
#include "exec/progress.h"

namespace kote::python {

/// Throws if one of this thread's calls has been interrupted, and reports to the outermost one's
/// meter. Needs the GIL.
void poll_user_calls(const Progress& progress);

void bind_user_calls(nb::module_& module);

}  // namespace kote::python
