#pragma once

#include "io/csv_output/csv_format.h"

namespace kote {

/// Room that `write_float` needs.
size_t max_float_bytes(const FloatSpelling& spelling);

/// Writes `value` as Python does, and returns the end of the text.
char* write_float(char* out, double value, const FloatSpelling& spelling);
char* write_float(char* out, float value, const FloatSpelling& spelling);

}  // namespace kote
