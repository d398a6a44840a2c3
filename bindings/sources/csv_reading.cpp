#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "exec/run.h"
#include "gil.h"
#include "io/csv/records.h"
#include "io/csv/size_limits.h"
#include "io/csv/streamed_table.h"
#include "runs/user_calls.h"
#include "sources/files.h"

namespace kote::python {
namespace {

constexpr std::array<std::string_view, 5> kReadingNames{"integer", "float", "boolean", "time",
                                                        "text"};
constexpr std::array<std::string_view, 3> kOverflowNames{"", "start", "whole"};

/// `csv::Malformed`, with a line in place of its offset.
class CsvError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class CsvSizeError : public CsvError {
 public:
  using CsvError::CsvError;
};

struct ParsedCsvHandle {
  std::shared_ptr<const csv::ParsedFile> file;
  size_t bytes_read;
};

template <class Read>
auto read_csv_text(const ByteSource& source, Read read) {
  const WithoutGil no_gil;
  const auto message = [&](const csv::Malformed& fault) {
    source.verify();
    return join_text(source.name(), ", line ", csv::line_at(source, fault.offset), ": ",
                     fault.what());
  };
  try {
    return read();
  } catch (const csv::Oversized& fault) {
    throw CsvSizeError(message(fault));
  } catch (const csv::Malformed& fault) {
    throw CsvError(message(fault));
  }
}

csv::Dialect make_dialect(char delimiter, std::optional<char> quote, std::optional<char> escape,
                          bool skips_leading_spaces, bool skips_blank_lines, bool pads_short_rows,
                          std::string_view long_rows) {
  return {delimiter,
          quote,
          escape,
          skips_leading_spaces,
          skips_blank_lines,
          pads_short_rows,
          choice<csv::LongRows>(long_rows, {"fail", "cut if empty", "cut", "drop"})};
}

csv::Reading make_reading(std::string_view kind, char point, std::optional<char> thousands,
                          bool is_strict, bool takes_nan, std::vector<std::string> trues,
                          std::vector<std::string> falses) {
  return {.as = choice<csv::Reading::As>(kind, kReadingNames),
          .style = {point, thousands, is_strict, takes_nan},
          .trues = csv::Spellings(std::move(trues)),
          .falses = csv::Spellings(std::move(falses))};
}

void bind_csv_requests(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<csv::Dialect>(module, "CsvDialect")
      .def(nb::new_(&make_dialect), "delimiter"_a, nb::kw_only(), "quote"_a.none(),
           "escape"_a = nb::none(), "skips_leading_spaces"_a = false, "skips_blank_lines"_a = true,
           "pads_short_rows"_a = true, "long_rows"_a = "fail");
  nb::class_<csv::Reading>(module, "CsvReading")
      .def(nb::new_(&make_reading), "kind"_a, nb::kw_only(), "point"_a = '.',
           "thousands"_a = nb::none(), "is_strict"_a = false, "takes_nan"_a = false,
           "trues"_a = nb::tuple(), "falses"_a = nb::tuple())
      .def_prop_ro("kind", [](const csv::Reading& reading) {
        return kReadingNames.at(static_cast<size_t>(reading.as));
      });
  nb::class_<csv::ColumnRequest>(module, "CsvRequest")
      .def(nb::new_([](size_t field, std::vector<csv::Reading> readings,
                       std::vector<std::string> missing, std::vector<double> missing_floats,
                       size_t witness_rows) {
             return csv::ColumnRequest{field, std::move(readings),
                                       csv::Spellings(std::move(missing)),
                                       std::move(missing_floats), witness_rows};
           }),
           "field"_a, "readings"_a, "missing"_a, nb::kw_only(), "missing_floats"_a = nb::tuple(),
           "witness_rows"_a = 0);
}

nb::list csv_records(const FileHandle& handle, const csv::Dialect& dialect, size_t offset,
                     size_t count) {
  const File& file = *handle.file;
  nb::list records;
  for (const csv::Record& record :
       read_csv_text(file, [&] { return csv::read_records(file, dialect, offset, count); })) {
    nb::list fields;
    for (const std::string& field : record.fields) fields.append(to_bytes(field));
    records.append(nb::make_tuple(record.range.begin, record.range.end, fields));
  }
  return records;
}

ParsedCsvHandle parse_csv(const FileHandle& handle, const csv::Dialect& dialect, size_t begin,
                          size_t end, size_t width, std::vector<csv::ColumnRequest> columns,
                          const Settings& settings, bool may_keep) {
  if (begin > end || end > handle.file->size() || width == 0) fail("no such part of a CSV file");
  std::vector<bool> is_asked(width);
  for (const csv::ColumnRequest& column : columns) {
    if (column.field >= width || is_asked[column.field] || column.readings.empty())
      fail("cannot read field ", column.field, " like this");
    is_asked[column.field] = true;
  }
  return read_csv_text(*handle.file, [&] {
    Run run(settings, check_signals);
    auto parsed = std::make_shared<const csv::ParsedFile>(
        csv::parse({handle.file, dialect, {begin, end}, width, std::move(columns), may_keep}, run));
    return ParsedCsvHandle{std::move(parsed), run.bytes_read()};
  });
}

const csv::ParsedColumn& csv_column_as(const csv::ParsedFile& file, size_t index,
                                       const Type& type) {
  using As = csv::Reading::As;
  const csv::ParsedColumn& column = file.columns.at(index);
  if (!column.reading) fail("no reading fits CSV column ", index);
  const As as = file.request.columns[index].readings[*column.reading].as;
  const bool fits = as == As::kText    ? type.is_string()
                    : as == As::kFloat ? type.kind == Kind::kFloat64
                    : as == As::kTime  ? type.has_ticks()
                                       : type.kind == Kind::kFloat64 || type.kind == Kind::kInt64;
  if (!fits) fail("CSV column ", index, " is not of type ", type);
  return column;
}

void bind_csv_results(nb::module_& module) {
  using namespace nb::literals;
  using Column = csv::ParsedColumn;
  nb::class_<Column>(module, "CsvColumn")
      .def_ro("reading", &Column::reading)
      .def_prop_ro("has_missing", [](const Column& self) { return self.findings.has_missing; })
      .def_prop_ro("has_present", [](const Column& self) { return self.findings.has_present; })
      .def_prop_ro("layouts", [](const Column& self) { return self.findings.layouts; })
      .def_prop_ro("witnesses", [](const Column& self) { return self.findings.witnesses; })
      .def_prop_ro("overflow",
                   [](const Column& self) {
                     return kOverflowNames.at(static_cast<size_t>(self.findings.overflow));
                   })
      .def_prop_ro("misfits", [](const Column& self) {
        nb::list misfits;
        for (const csv::Misfit& misfit : self.misfits)
          misfits.append(nb::make_tuple(misfit.offset, misfit.text));
        return misfits;
      });
  using Parsed = ParsedCsvHandle;
  nb::class_<Parsed>(module, "ParsedCsv")
      .def_ro("bytes_read", &Parsed::bytes_read)
      .def_prop_ro("rows", [](const Parsed& self) { return self.file->num_rows(); })
      .def_prop_ro("is_streamed", [](const Parsed& self) { return self.file->is_streamed; })
      .def_prop_ro("has_nul", [](const Parsed& self) { return self.file->oddities.has_nul; })
      .def_prop_ro("has_doubtful_return",
                   [](const Parsed& self) { return self.file->oddities.has_doubtful_return; })
      .def(
          "column", [](const Parsed& self, size_t index) { return self.file->columns.at(index); },
          "index"_a)
      .def(
          "array",
          [](const Parsed& self, size_t index, const Type& type, std::string name) {
            const Column& column = csv_column_as(*self.file, index, type);
            if (!column.stored) fail("a streamed CSV file has no arrays");
            return ArrayHandle{csv::segmented_array(column.stored, type), std::move(name)};
          },
          "index"_a, "type"_a, "name"_a)
      .def(
          "table",
          [](const Parsed& self, const std::vector<std::pair<std::string, Type>>& columns,
             nb::object owner) {
            std::vector<Field> fields;
            for (const auto& [name, type] : columns) {
              if (self.file->columns.at(fields.size()).reading)
                csv_column_as(*self.file, fields.size(), type);
              fields.push_back({name, type});
            }
            return TableHandle{
                csv::streamed_table(self.file, std::move(fields), keep_alive(std::move(owner)))};
          },
          "columns"_a, nb::kw_only(), "owner"_a = nb::none());
}

}  // namespace

void bind_csv_reading(nb::module_& module) {
  using namespace nb::literals;
  const nb::exception<CsvError> csv_error(module, "CsvError", PyExc_ValueError);
  const nb::exception<CsvSizeError> size_error(module, "CsvSizeError", csv_error);
  module.attr("MAX_CSV_RECORD_BYTES") = csv::kMaxRecordBytes;
  bind_csv_requests(module);
  bind_csv_results(module);
  module.def("csv_records", &csv_records, "file"_a, "dialect"_a, "offset"_a, "count"_a);
  module.def(
      "skip_csv_records",
      [](const FileHandle& handle, const csv::Dialect& dialect, size_t offset, size_t count) {
        const File& file = *handle.file;
        return read_csv_text(file, [&] { return csv::skip_records(file, dialect, offset, count); });
      },
      "file"_a, "dialect"_a, "offset"_a, "count"_a);
  module.def(
      "line_at",
      [](const FileHandle& handle, size_t offset) { return csv::line_at(*handle.file, offset); },
      "file"_a, "offset"_a, nb::call_guard<WithoutGil>());
  module.def("parse_csv", &parse_csv, "file"_a, "dialect"_a, "begin"_a, "end"_a, "width"_a,
             "columns"_a, "settings"_a, nb::kw_only(), "may_keep"_a = true);
}

}  // namespace kote::python
