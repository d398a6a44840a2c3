// Walking through records one by one, for what lies in front of the rows.
#pragma once

#include <string>
#include <vector>

#include "io/byte_source.h"
#include "io/csv/dialect.h"

namespace kote::csv {

struct Record {
  ByteRange range;
  /// Not checked to be UTF-8. None for a blank line.
  std::vector<std::string> fields;
};

/// Up to `count` records from `offset` on, without the blank lines if the dialect skips them.
std::vector<Record> read_records(const ByteSource& source, const Dialect& dialect, size_t offset,
                                 size_t count);
/// Where the last of the same records ends.
size_t skip_records(const ByteSource& source, const Dialect& dialect, size_t offset, size_t count);

/// The line, from 1, that holds a byte. Quoted line ends count, as in an editor.
size_t line_at(const ByteSource& source, size_t offset);

}  // namespace kote::csv
