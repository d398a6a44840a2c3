// Fuzzes CSV reading against `reference.h`. `fuzz/seeds.py` writes these inputs:
//
//   delimiter | quote | dialect flags | long rows | width | marks | reading flags | repeats | seed
//
// and then the text.
#include "io/csv/streamed_table.h"
#include "plan/memory_table.h"
#include "reference.h"

namespace kote::fuzz {
namespace {

using As = csv::Reading::As;

constexpr size_t kMaxWidth = 12;
/// Enough for more than one of the tokenizer's blocks.
constexpr size_t kRepeatedBytes = 12'000;

csv::Dialect choose_dialect(Input& input) {
  csv::Dialect dialect{.delimiter = input.one_of({',', ';', '\t', '|', ' '}),
                       .quote = input.one_of<std::optional<char>>({'"', '\'', std::nullopt})};
  const uint8_t flags = input.byte();
  if ((flags & 1) != 0 && dialect.quote) dialect.escape = '\\';
  dialect.skips_leading_spaces = (flags & 2) != 0;
  dialect.skips_blank_lines = (flags & 4) == 0;
  dialect.pads_short_rows = (flags & 8) == 0;
  dialect.long_rows = static_cast<csv::LongRows>(input.byte() % 4);
  return dialect;
}

csv::ColumnRequest choose_readings(Input& input) {
  csv::NumberStyle style =
      input.one_of<csv::NumberStyle>({{'.'}, {'.', ','}, {',', '.'}, {',', ' '}, {','}});
  const uint8_t flags = input.byte();
  style.is_strict = (flags & 1) != 0;
  style.takes_nan = (flags & 2) != 0;
  csv::ColumnRequest column{.witness_rows = (flags & 4) != 0 ? 8U : 0U};
  for (const As as : {As::kInteger, As::kFloat, As::kBoolean, As::kTime, As::kText})
    column.readings.push_back({.as = as, .style = style});
  if ((flags & 8) != 0) {
    column.readings[2].trues = csv::Spellings({"yes", "false"});
    column.readings[2].falses = csv::Spellings({"no"});
  }
  if ((flags & 16) != 0) column.readings.pop_back();
  if ((flags & 32) == 0) column.missing = csv::Spellings({"", "NA"});
  if ((flags & 64) != 0) {
    column.missing = csv::Spellings({"", "-1", "true", "1970-01-01", "a rather long marker"});
    column.missing_floats = {-1};
  }
  return column;
}

Type type_of(As as) {
  if (as == As::kText) return kTextType;
  return as == As::kFloat ? Type{Kind::kFloat64} : kInt64Type;
}

struct ExpectedColumn {
  std::optional<size_t> reading;
  Cells cells;
};

ExpectedColumn expect_column(const Rows& rows, const csv::ColumnRequest& column) {
  for (size_t reading = 0; reading < column.readings.size(); ++reading) {
    if (auto cells = plain_column(rows, column, column.readings[reading]))
      return {reading, std::move(*cells)};
  }
  return {};
}

void check_records(const csv::Request& request, const std::vector<PlainRecord>& expected) {
  const std::vector<csv::Record> records =
      csv::read_records(*request.source, request.dialect, 0, SIZE_MAX);
  size_t count = 0;
  for (const PlainRecord& record : expected) {
    if (record.is_blank && request.dialect.skips_blank_lines) continue;
    require(count < records.size(), "a walk finds every record");
    const std::vector<std::string>& fields = records[count++].fields;
    require(record.is_blank ? fields.empty() : fields == record.fields, "a walk finds the fields");
  }
  require(count == records.size(), "a walk finds no more records");
  require(count < 2 || csv::skip_records(*request.source, request.dialect, 0, count / 2) ==
                           records[(count / 2) - 1].range.end,
          "skipping ends where reading does");
}

void check_column(const csv::ParsedColumn& column, const ExpectedColumn& expected, Type type,
                  Chance& chance) {
  const Cells& cells = expected.cells;
  require(column.misfits.size() == *expected.reading, "each reading given up has a misfit");
  const size_t num_missing = std::ranges::count(cells, Cell());
  require(column.findings.has_missing == (num_missing != 0), "missing values are noted");
  require(column.findings.has_present == (num_missing != cells.size()), "values are noted");
  for (const size_t row : column.findings.witnesses)
    require(row < cells.size() && cells[row], "a witness has a value");
  if (cells.empty()) return;
  const ArrayPtr array = csv::segmented_array(column.stored, type);
  require(cells_of(array->slice(0, array->size())) == cells, "any slicing gives the same values");
  read_some(*array_cursor(array), {0, cells.size()}, chance, &cells);
}

void check_streaming(const std::shared_ptr<const csv::ParsedFile>& file,
                     const std::vector<ExpectedColumn>& expected, Chance& chance) {
  const size_t column = chance.below(expected.size());
  if (!expected[column].reading || file->parts.empty()) return;
  const Type type = type_of(file->request.columns[column].readings[*expected[column].reading].as);
  const TablePtr table =
      csv::streamed_table(file, std::vector<Field>(expected.size(), {"column", type}), nullptr);
  const size_t part = chance.below(table->parts().size());
  size_t bytes_read = 0;
  read_some(*table->open(part, column, bytes_read), table->parts()[part], chance,
            &expected[column].cells);
}

void check_text(Input input) {
  csv::Request request{.dialect = choose_dialect(input), .width = 1 + (input.byte() % kMaxWidth)};
  request.columns.assign(request.width, choose_readings(input));
  for (size_t field = 0; field < request.width; ++field) request.columns[field].field = field;
  const bool is_repeated = input.byte() == 'R';
  Chance chance(input.byte());
  std::string text(input.rest());
  while (is_repeated && !text.empty() && text.size() < kRepeatedBytes) text += input.rest();
  request.source = std::make_shared<BytesSource>(text);
  request.range = {0, text.size()};

  const auto records = plain_records(text, request.dialect);
  const auto rows = records ? plain_rows(*records, request.dialect, request.width) : std::nullopt;
  chance.pick_cpu_level();
  if (records) check_records(request, *records);
  std::vector<ExpectedColumn> expected;
  for (const csv::ColumnRequest& column : request.columns)
    if (rows) expected.push_back(expect_column(*rows, column));

  // Slices of one word or a few, and then the whole text as one.
  for (const size_t morsel_rows : {1 + chance.below(is_repeated ? 400 : 24), size_t{1} << 17}) {
    chance.pick_cpu_level();
    Run run({.morsel_rows = morsel_rows});
    std::shared_ptr<const csv::ParsedFile> file;
    try {
      file = std::make_shared<const csv::ParsedFile>(csv::parse(request, run));
    } catch (const csv::Malformed& fault) {
      require(!rows, "only a malformed text is refused");
      require(csv::line_at(*request.source, fault.offset) <= text.size(), "a fault is on a line");
      continue;
    }
    require(rows && file->num_rows() == rows->size(), "any slicing gives the same rows");
    for (size_t column = 0; column < expected.size(); ++column) {
      const std::optional<size_t> reading = expected[column].reading;
      require(file->columns[column].reading == reading, "the first reading that fits is taken");
      if (!reading) continue;
      const Type type = type_of(request.columns[column].readings[*reading].as);
      check_column(file->columns[column], expected[column], type, chance);
    }
    check_streaming(file, expected, chance);
  }
}

}  // namespace
}  // namespace kote::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  kote::fuzz::check_text(kote::fuzz::Input({data, size}));
  return 0;
}
