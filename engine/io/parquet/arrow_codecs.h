// The parts of page decoding that Arrow does.
#pragma once

#include <span>

#include "column/vector.h"
#include "io/parquet/page_header.h"

namespace kote {

bool is_compressed(const Chunk& chunk);

/// Throws if `in` is far too little for `size` bytes, so that they need not be allocated to find
/// out.
void check_decompressed_size(const Chunk& chunk, std::span<const uint8_t> in, size_t size);

/// Fills `out` exactly. Both spans must be followed by Buffer's padding.
void decompress(const Chunk& chunk, std::span<const uint8_t> in, std::span<uint8_t> out);

/// `count` values in a delta, byte-stream-split or other rare encoding, as PLAIN would hold them.
struct PlainBytes {
  Buffer bytes;
  size_t size;
};
PlainBytes transcode_to_plain(const Chunk& chunk, PageEncoding encoding,
                              std::span<const uint8_t> in, size_t count);
/// Throws if that is more than a PLAIN page could hold.
void check_plain_size(size_t size);

}  // namespace kote
