// Arrow's kernels that take options, for callers in C++. Patterns are RE2's.
#pragma once

#include "expr/text/functions.h"

namespace kote::text {

ArrowKernel regex_search(const std::string& pattern);
/// Every group must have a name.
ArrowKernel regex_span(const std::string& pattern);
/// A `limit` of -1 is none.
ArrowKernel regex_replacement(const std::string& pattern, const std::string& replacement,
                              int64_t limit);
/// Unicode's NFC, or else NFD.
ArrowKernel normalization(bool composes);

}  // namespace kote::text
