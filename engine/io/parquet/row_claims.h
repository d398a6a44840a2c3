#pragma once

#include "io/parquet/footer.h"

namespace kote {

/// A footer's row count sizes a scan's work and a result's memory before any page is read. If it is
/// very large for the file, this holds it against the first column's page headers. Throws
/// SizeError.
void check_row_claims(const ParquetFile& file);

}  // namespace kote
