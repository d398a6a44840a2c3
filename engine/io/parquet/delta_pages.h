// Arrow decodes delta-packed integers, but allocates what their headers and lengths claim. So the
// claims are checked here first, and strings are put together here.
#pragma once

#include "io/parquet/arrow_codecs.h"

namespace kote {

/// How many bytes the delta-packed integers at the start of `in` take. Throws unless there are at
/// least `count` of them.
size_t measure_deltas(std::span<const uint8_t> in, size_t count);

/// DELTA_BYTE_ARRAY if `has_prefixes`, and otherwise DELTA_LENGTH_BYTE_ARRAY.
PlainBytes delta_strings_to_plain(const Chunk& chunk, std::span<const uint8_t> in, size_t count,
                                  bool has_prefixes);

}  // namespace kote
