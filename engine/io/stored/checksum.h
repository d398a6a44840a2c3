#pragma once

#include <cstdint>
#include <span>

namespace kote::stored {

/// XXH64 with a seed of 0. Files hold its results, so it can never change.
uint64_t checksum(std::span<const uint8_t> bytes);

}  // namespace kote::stored
