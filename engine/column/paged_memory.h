// Memory that is a mapping of a spill file. It serves work that is over the budget and cannot be
// divided, such as one huge group, and is quick where that work goes through it in order.
#pragma once

#include "column/page_pool.h"

namespace kote {

Block take_paged(size_t bytes);
void return_paged(Block block) noexcept;
/// Makes it ordinary memory, at the same address. Nothing else may be using it.
void detach_from_file(Block block);

}  // namespace kote
