// A pipeline's outputs as whole columns, in order.
#pragma once

#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// Takes one morsel's strings of one output, on any thread, while they are still in cache.
using TextSink = std::function<void(size_t output, size_t morsel, std::span<const Vector> parts)>;

Columns collect(Pipeline& pipeline, Run& run);

/// Gives up as soon as the rows, with `work_per_row` bytes more for each, are seen to have no room.
std::optional<Columns> try_collect(Pipeline& pipeline, size_t work_per_row, Run& run);

/// For the user, and so outside the budget. Strings go to `take_text` instead. Throws OutOfMemory
/// as soon as the rows are seen not to fit in the machine.
Columns collect_answer(Pipeline& pipeline, const TextSink& take_text, Run& run);

Vector concat_in_parallel(Type type, std::vector<Vector> parts, Run& run);
/// Each of `pieces`, of which there is at least one, has some rows of every column.
std::vector<Vector> concat_columns(std::vector<std::vector<Vector>> pieces, Run& run);

}  // namespace kote
