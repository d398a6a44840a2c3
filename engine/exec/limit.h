#pragma once

#include "exec/pipeline.h"
#include "plan/held_rows.h"

namespace kote {

/// A pipeline's outputs for the rows that `limit` keeps. Reading stops once they are known. Nothing
/// if they have no room.
std::optional<Columns> try_collect_limited(Pipeline& pipeline, const Limit& limit, Run& run);

/// The same, on disk.
HeldRows spool_limited(Pipeline& pipeline, const Limit& limit, Run& run);

/// Those of `rows` that `limit` keeps.
HeldRows limited(HeldRows rows, const Limit& limit);

}  // namespace kote
