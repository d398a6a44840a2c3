#pragma once

#include "exec/join/probe.h"
#include "exec/reader.h"

namespace kote {

/// The rows of `probe.input`, each repeated for its matches.
std::unique_ptr<Source> expand_source(const Probe& probe, Run& run);

}  // namespace kote
