#pragma once

#include "exec/reader.h"
#include "exec/run.h"

namespace kote {

/// The rows of a NumberRows whose input streams from files and is large, without holding them: a
/// first pass counts each morsel's. Null for any other plan.
std::unique_ptr<Source> numbering_source(const Plan& plan, Run& run);

}  // namespace kote
