#pragma once

#include "exec/pipeline.h"

namespace kote {

/// Does a partition's work in memory, and gives these outputs of its result. Called on any thread.
using OpenPartition =
    std::function<std::unique_ptr<Pipeline>(size_t partition, std::vector<ExprPtr> outputs)>;

/// Each partition is a morsel, which the thread that takes it computes and then forgets.
std::unique_ptr<Source> partition_source(size_t count, OpenPartition open,
                                         std::vector<ExprPtr> columns, size_t max_rows);

}  // namespace kote
