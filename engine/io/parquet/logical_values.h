#pragma once

#include "io/parquet/page_reader.h"

namespace kote {

/// Rewrites `count` PLAIN values that the engine holds in another form (decimals, intervals and
/// fixed-length bytes) as PLAIN values of `type`. Returns the physical type that `values` then has.
PhysicalType to_engine_form(PageBody& values, size_t count, const Chunk& chunk, const Type& type);

}  // namespace kote
