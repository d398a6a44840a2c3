#include "io/csv_output/line_formatter.h"

#include "column/gather.h"

namespace kote {
namespace {

/// Cells up to this size are copied whole, with whatever follows them.
constexpr size_t kShortCell = 32;
static_assert(kShortCell + CsvFormat::kMaxSeparator <= Buffer::kPadding);

}  // namespace

LineFormatter::LineFormatter(const CsvFormat& format) : format_(format) {
  for (const CsvField& field : format.fields) {
    states_.push_back({CellFormatter(format, field)});
    const std::string& ending =
        &field == &format.fields.back() ? format.line_end : format.separator;
    texts_.push_back({.ending_size = ending.size()});
    std::memcpy(&texts_.back().ending, ending.data(), ending.size());
  }
}

bool LineFormatter::format_cells(FieldState& field, const Vector& values, const Vector* utc,
                                 Grain grain) const {
  // An entry that no row uses must not be refused.
  if (values.is_encoded() && utc == nullptr && format_.forbidden.empty()) {
    if (field.dictionary.get() != &values.entries()) {
      field.dictionary = values.dictionary();
      field.dictionary_rows = 0;
      field.entries_grain.reset();
    }
    if (field.entries_grain == grain) return true;
    // Entries are formatted once as many rows have been, which at worst doubles the work.
    field.dictionary_rows += values.size();
    if (field.dictionary_rows >= values.entries().size()) {
      field.formatter.format(values.entries(), nullptr, grain, field.cells);
      field.dictionary_rows = 0;
      field.entries_grain = grain;
      return true;
    }
  }
  field.entries_grain.reset();
  field.formatter.format(flatten(values), utc, grain, field.cells);
  return false;
}

size_t LineFormatter::append(const RowBlock& block, GrowingArray<char>& text, size_t size) {
  const size_t num_rows = block.rows.size();
  size_t room = 0;
  for (size_t index = 0, column = 0; index < texts_.size(); ++index, ++column) {
    const Vector values = block.column(column);
    const Grain grain = block.grains != nullptr ? block.grains[column] : Grain::kSecond;
    std::optional<Vector> utc;
    if (format_.fields[index].has_offset) utc = flatten(block.column(++column));
    const bool is_encoded = format_cells(states_[index], values, utc ? &*utc : nullptr, grain);

    const Cells& cells = states_[index].cells;
    FieldText& field = texts_[index];
    field.text = cells.text.data();
    field.offsets = cells.offsets.data();
    field.codes = is_encoded ? values.codes() : nullptr;
    room += num_rows * field.ending_size;
    if (!is_encoded) {
      room += cells.offsets[num_rows];
    } else if (cells.longest <= kShortCell) {
      room += num_rows * cells.longest;
    } else {
      for (const uint32_t code : std::span(field.codes, num_rows))
        room += cells.offsets[code + 1] - cells.offsets[code];
    }
  }

  text.extend(std::max(size + room, text.size()) - text.size());
  char* out = text.data() + size;
  const std::span<const FieldText> fields(texts_);
  for (size_t row = 0; row < num_rows; ++row) {
    for (const FieldText& field : fields) {
      const size_t cell = field.codes != nullptr ? field.codes[row] : row;
      const char* from = field.text + field.offsets[cell];
      const size_t length = field.offsets[cell + 1] - field.offsets[cell];
      if (length <= kShortCell) {
        std::memcpy(out, from, kShortCell);
      } else {
        std::memcpy(out, from, length);
      }
      std::memcpy(out + length, &field.ending, sizeof(field.ending));
      out += length + field.ending_size;
    }
  }
  return out - text.data();
}

}  // namespace kote
