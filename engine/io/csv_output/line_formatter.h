#pragma once

#include <deque>

#include "io/csv_output/cells.h"
#include "plan/memory_table.h"

namespace kote {

/// Some rows of a batch, few enough for their cells to stay in cache.
struct RowBlock {
  const Columns* batch;
  RowRange rows;
  /// For each of the batch's columns, the grain of the run that holds these rows. May be null.
  const Grain* grains = nullptr;

  Vector column(size_t index) const { return batch->vectors[index].slice(rows.begin, rows.size()); }
};

/// Turns rows into lines: first each column into cells, in a tight loop for its type, and then
/// the cells into lines. Each thread has its own.
class LineFormatter {
 public:
  explicit LineFormatter(const CsvFormat& format);

  /// Appends the lines to the first `size` bytes of `text`, and returns the new size.
  size_t append(const RowBlock& block, GrowingArray<char>& text, size_t size);

 private:
  /// What a line needs of one field.
  struct FieldText {
    const char* text;
    const size_t* offsets;
    /// Each row's cell, or null if there is one for each row.
    const uint32_t* codes;
    uint64_t ending;
    size_t ending_size;
  };

  struct FieldState {
    CellFormatter formatter;
    Cells cells = {};
    /// The latest dictionary, and how many rows have used it.
    Dictionary dictionary = {};
    size_t dictionary_rows = 0;
    /// Set while `cells` are those of the dictionary's entries.
    std::optional<Grain> entries_grain = {};
  };

  /// Fills the field's cells. True if they are those of the dictionary of `values`.
  bool format_cells(FieldState& field, const Vector& values, const Vector* utc, Grain grain) const;

  const CsvFormat& format_;
  std::deque<FieldState> states_;
  std::vector<FieldText> texts_;
};

}  // namespace kote
