#pragma once

#include "exec/reader.h"
#include "exec/run.h"

namespace kote {

/// `plan` is an Unnest. Its morsels are those of its input.
std::unique_ptr<Source> unnest_source(const Plan& plan, Run& run);

}  // namespace kote
