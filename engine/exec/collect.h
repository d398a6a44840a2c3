#pragma once

#include "exec/pipeline.h"
#include "plan/memory_table.h"

namespace kote {

/// A pipeline's outputs as whole columns, in order.
Columns collect(Pipeline& pipeline, Run& run);

/// The same for the rows that `limit` keeps. Reading stops once they are known.
Columns collect_limited(Pipeline& pipeline, const Limit& limit, Run& run);

/// Joins each column's parts, in parallel.
std::vector<Vector> concat_columns(std::span<const Type> types,
                                   std::vector<std::vector<Vector>> columns, Run& run);

std::vector<Type> types_of(std::span<const ExprPtr> exprs);

}  // namespace kote
