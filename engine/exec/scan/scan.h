#pragma once

#include "exec/reader.h"
#include "exec/run.h"

namespace kote {

/// `plan` is a Scan.
std::unique_ptr<Source> scan_source(const Plan& plan, Run& run);

}  // namespace kote
