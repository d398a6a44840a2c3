#pragma once

#include <cstdint>
#include <span>

namespace kote {

/// Fills `out` exactly, or throws DamagedPage. Both spans must be followed by Buffer's padding.
///
/// Snappy is the default codec of every common writer. On numbers it emits a few bytes per
/// element, and with padding each of those is one unconditional move; Arrow's build of the library
/// makes a call for each. `is_text` picks the faster of two loops, with the same result.
void decompress_snappy(std::span<const uint8_t> in, std::span<uint8_t> out, bool is_text);

}  // namespace kote
