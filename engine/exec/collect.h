#pragma once

#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// Takes one morsel's strings of one output, on any thread, while they are still in cache.
using TextSink = std::function<void(size_t output, size_t morsel, std::span<const Vector> parts)>;

/// A pipeline's outputs as whole columns, in order. With `take_text`, strings go there instead.
Columns collect(Pipeline& pipeline, Run& run, const TextSink& take_text = {});

Vector concat_in_parallel(Type type, std::vector<Vector> parts, Run& run);

}  // namespace kote
