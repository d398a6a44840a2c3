#pragma once

#include "io/csv/parse.h"
#include "plan/table.h"

namespace kote::csv {

/// A table that parses its columns from the source on every scan, with the readings that `file`
/// found. Field i is its column i, of a type that `segmented_array` takes.
TablePtr streamed_table(std::shared_ptr<const ParsedFile> file, std::vector<Field> fields,
                        Owner owner);

}  // namespace kote::csv
