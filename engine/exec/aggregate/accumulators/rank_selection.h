// Finding the words of given sorted positions, without sorting.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exec/run.h"

namespace kote {

/// The word of sorted position `rank`. Ask for ranks in rising order: no word from `num_placed` on
/// is less than one before, and this moves words to keep that so.
uint64_t place_next(std::span<uint64_t> words, size_t rank, size_t& num_placed);

/// The words at rising `ranks` among all of `pieces`, none of which is empty. It counts the words
/// by their leading bits, and then looks only at those that share the bits of a wanted one.
std::vector<uint64_t> words_at_ranks(std::span<const std::span<const uint64_t>> pieces,
                                     std::span<const size_t> ranks, Run& run);

}  // namespace kote
