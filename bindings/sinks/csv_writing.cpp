#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cerrno>
#include <system_error>

#include "gil.h"
#include "io/csv_output/csv_writer.h"
#include "runs/streams.h"

namespace kote::python {
namespace {

CsvField make_csv_field(std::string missing, bool always_quoted, bool has_offset,
                        std::optional<std::pair<char, int>> float_format, char point,
                        std::pair<double, double> positional, std::string time_pattern,
                        std::string_view fraction, bool pads_year) {
  const auto [conversion, precision] = float_format.value_or(std::pair<char, int>{});
  return {std::move(missing),
          always_quoted,
          has_offset,
          {conversion, precision, point, positional.first, positional.second},
          {std::move(time_pattern),
           choice<FractionRule>(fraction, {"by_run", "by_value", "trimmed"}), pads_year}};
}

CsvFormat make_csv_format(std::vector<CsvField> fields, std::string separator, std::string line_end,
                          char quote, std::string quoted_for,
                          std::optional<std::string> quoted_text, std::map<char, char> escapes,
                          std::string forbidden, std::pair<std::string, std::string> booleans,
                          size_t run_rows) {
  return {.separator = std::move(separator),
          .line_end = std::move(line_end),
          .quote = quote,
          .quoted_for = std::move(quoted_for),
          .quoted_text = std::move(quoted_text),
          .escapes = std::move(escapes),
          .forbidden = std::move(forbidden),
          .true_text = std::move(booleans.second),
          .false_text = std::move(booleans.first),
          .run_rows = run_rows,
          .fields = std::move(fields)};
}

size_t write_csv_to_file(StreamHandle& stream, const CsvFormat& format, int descriptor) {
  size_t num_rows = 0;
  try {
    stream.use([&](RowStream& rows, Run& run) {
      CsvWriter writer(rows, format, run);
      const auto sink = [&](std::string_view lines) { write_fully(descriptor, lines, run); };
      while (const size_t count = writer.write_some(sink)) num_rows += count;
    });
  } catch (const std::system_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
    throw nb::python_error();
  }
  return num_rows;
}

/// Python's objects may belong to one thread, so `write` is called on this one.
size_t write_csv_to_callback(StreamHandle& stream, const CsvFormat& format,
                             const nb::callable& write) {
  size_t num_rows = 0;
  stream.use([&](RowStream& rows, Run& run) {
    CsvWriter writer(rows, format, run);
    std::vector<std::string> texts;
    const auto sink = [&](std::string_view lines) { texts.emplace_back(lines); };
    while (const size_t count = writer.write_some(sink)) {
      num_rows += count;
      const WithGil gil;
      for (const std::string& text : std::exchange(texts, {})) write(to_bytes(text));
    }
  });
  return num_rows;
}

}  // namespace

void bind_csv_writing(nb::module_& module) {
  using namespace nb::literals;
  const nb::exception<UnwritableField> unwritable(module, "UnwritableField", PyExc_ValueError);
  nb::class_<CsvField>(module, "CsvField")
      .def(nb::new_(&make_csv_field), nb::kw_only(), "missing"_a = "", "always_quoted"_a = false,
           "has_offset"_a = false, "float_format"_a = nb::none(), "point"_a = ".",
           "positional"_a = std::pair(1e-4, 1e16), "time_pattern"_a = "", "fraction"_a = "trimmed",
           "pads_year"_a = true);
  nb::class_<CsvFormat>(module, "CsvFormat")
      .def(nb::new_(&make_csv_format), "fields"_a, nb::kw_only(), "separator"_a, "line_end"_a,
           "quote"_a, "quoted_for"_a, "quoted_text"_a.none(), "escapes"_a, "forbidden"_a = "",
           "booleans"_a = nb::make_tuple("false", "true"), "run_rows"_a = 1);
  module.def("write_csv", &write_csv_to_file, "stream"_a, "format"_a, "target"_a);
  module.def("write_csv", &write_csv_to_callback, "stream"_a, "format"_a, "target"_a);
}

}  // namespace kote::python
