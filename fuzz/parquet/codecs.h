// The decoders that pages are made of, each against another reading of the same bytes.
#pragma once

#include "../input.h"

namespace kote::fuzz {

/// Against Arrow's Snappy: the input as a stream, and as something to compress.
void check_snappy(std::string_view bytes);

/// A bit width, a seed, and then runs, against a decoder that takes a bit at a time.
void check_runs(Input input);

/// `codec` is one of Arrow's numbers.
std::string compressed(std::string_view bytes, int codec);

}  // namespace kote::fuzz
