#pragma once

#include <cstdint>
#include <vector>

#include "io/csv/iso_time.h"
#include "io/csv/numbers.h"
#include "io/csv/spellings.h"

namespace kote::csv {

/// One way to take fields as values.
struct Reading {
  enum class As : uint8_t { kInteger, kFloat, kBoolean, kTime, kText };

  As as = As::kText;
  NumberStyle style;
  /// Besides "true" and "false" in any case.
  Spellings trues;
  Spellings falses;

  bool parse_boolean(std::string_view text, int64_t& value) const;
  /// Eight bytes past the text must be readable.
  bool fits(std::string_view text) const;
};

/// A column takes the first of its readings that fits every value in it.
struct ColumnRequest {
  size_t field = 0;
  std::vector<Reading> readings;
  Spellings missing;
  /// Also missing, when read as floats.
  std::vector<double> missing_floats;
  /// If not 0, look for a value that only text fits in every run of this many rows.
  size_t witness_rows = 0;
};

/// What was seen of some rows of a column, under one reading.
struct Findings {
  bool has_missing = false;
  bool has_present = false;
  /// For floats and text.
  Overflow overflow = Overflow::kNone;
  /// A bit for each `IsoLayout`.
  uint32_t layouts = 0;
  /// Some of the rows whose value only text fits, in order.
  std::vector<size_t> witnesses;

  void append(const Findings& later, size_t first_row);
};

}  // namespace kote::csv
