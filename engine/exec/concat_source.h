#pragma once

#include "exec/reader.h"
#include "exec/run.h"

namespace kote {

/// `plan` is a Concat. Its morsels are those of each input's pipeline in turn.
std::unique_ptr<Source> concat_source(const Plan& plan, Run& run);

}  // namespace kote
