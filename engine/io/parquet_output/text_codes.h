#pragma once

#include <vector>

#include "exec/run.h"
#include "plan/memory_table.h"

namespace kote {

/// Turns each column of text that has few distinct values into int32 codes, masked where it is
/// missing. Returns for each column its distinct values, which are none if it was left alone.
std::vector<Vector> turn_text_into_codes(Columns& rows, Run& run);

}  // namespace kote
