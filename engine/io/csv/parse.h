#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/run.h"
#include "io/csv/reading.h"
#include "io/csv/segmented_array.h"
#include "io/csv/tokenizer.h"

namespace kote::csv {

struct Request {
  ByteSourcePtr source;
  Dialect dialect;
  /// Whole records.
  ByteRange range;
  /// The number of fields in a row.
  size_t width = 1;
  /// Each of a different field, and with at least one reading.
  std::vector<ColumnRequest> columns;
  /// Whether the columns may stay in memory, if the budget has room.
  bool may_keep = true;
};

/// A value that a reading does not fit.
struct Misfit {
  size_t offset;
  std::string text;
};

struct ParsedColumn {
  /// None if no reading fits. Then only `misfits` means anything.
  std::optional<size_t> reading;
  /// For each reading that was given up.
  std::vector<Misfit> misfits;
  Findings findings;
  /// Null if the file is streamed.
  std::shared_ptr<const StoredColumn> stored;
};

struct ParsedFile {
  struct Part {
    ByteRange bytes;
    RowRange rows;
  };

  Request request;
  /// The chunks that have rows.
  std::vector<Part> parts;
  std::vector<ParsedColumn> columns;
  Oddities oddities;
  /// The columns were only checked, and not kept.
  bool is_streamed = false;

  size_t num_rows() const { return parts.empty() ? 0 : parts.back().rows.end; }
};

/// Throws `Malformed` for the first fault in the text. A column that has to give up a reading is
/// taken again from the chunks that were read before; otherwise the source is read once.
ParsedFile parse(Request request, Run& run);

}  // namespace kote::csv
