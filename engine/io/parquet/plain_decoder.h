#pragma once

#include "column/vector.h"
#include "io/parquet/page_reader.h"

namespace kote {

/// `count` PLAIN values, one after another at the width of `type`, followed by Buffer's padding.
/// They are not aligned where they are still the page's own bytes, and strings point into the page.
Buffer decode_plain(const PageBody& values, size_t count, PhysicalType physical, const Type& type);

}  // namespace kote
