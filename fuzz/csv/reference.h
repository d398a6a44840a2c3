// CSV read a byte at a time, in the plainest way, as the standard that the engine is held to.
#pragma once

#include "../input.h"
#include "io/csv/reading.h"
#include "io/csv/records.h"

namespace kote::fuzz {

struct PlainRecord {
  std::vector<std::string> fields;
  /// The same as written.
  std::vector<std::string_view> raw;
  bool is_blank = false;
};

/// Nothing if a quote is never closed.
std::optional<std::vector<PlainRecord>> plain_records(std::string_view text,
                                                      const csv::Dialect& dialect);

using Rows = std::vector<std::vector<std::string>>;
/// Nothing if the records break the dialect's rules.
std::optional<Rows> plain_rows(const std::vector<PlainRecord>& records, const csv::Dialect& dialect,
                               size_t width);

/// Nothing if the reading does not fit a value.
std::optional<Cells> plain_column(const Rows& rows, const csv::ColumnRequest& column,
                                  const csv::Reading& reading);

}  // namespace kote::fuzz
