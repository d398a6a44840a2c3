// Which of the user's calls a thread is in: whose progress to show, and who may interrupt it.
#pragma once

#include "bindings.h"
#include "exec/progress.h"

namespace kote::python {

/// Throws for Ctrl-C, or if one of this thread's calls has been interrupted. Otherwise tells the
/// outermost one's meter how far the run has come.
void check_signals(const Progress& progress = {});

}  // namespace kote::python
