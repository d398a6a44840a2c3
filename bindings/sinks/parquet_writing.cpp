#include <arrow/c/abi.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "gil.h"
#include "io/parquet_output/parquet_encoder.h"

namespace kote::python {
namespace {

nb::list take_encoded_bytes(ParquetEncoder& encoder) {
  nb::list parts;
  for (std::string& held : encoder.take_bytes()) {
    const std::string part = std::move(held);
    parts.append(to_bytes(part));
  }
  return parts;
}

}  // namespace

void bind_parquet_writing(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<ParquetEncoder>(module, "ParquetEncoder")
      .def(
          "__init__",
          [](ParquetEncoder* self, nb::handle schema, std::string codec, std::optional<int> level,
             std::vector<std::string> plain_columns, size_t threads) {
            const nb::object capsule = schema.attr("__arrow_c_schema__")();
            new (self) ParquetEncoder(capsule_contents<ArrowSchema>(capsule, "arrow_schema"),
                                      {std::move(codec), level, std::move(plain_columns), threads});
          },
          "schema"_a, nb::kw_only(), "codec"_a, "level"_a.none(), "plain_columns"_a, "threads"_a)
      .def(
          "add_row_group",
          [](ParquetEncoder& encoder, nb::handle table) {
            const nb::object capsule = table.attr("__arrow_c_stream__")();
            auto& rows = capsule_contents<ArrowArrayStream>(capsule, "arrow_array_stream");
            {
              const WithoutGil no_gil;
              encoder.add_row_group(rows);
            }
            return take_encoded_bytes(encoder);
          },
          "table"_a)
      .def("finish", [](ParquetEncoder& encoder) {
        {
          const WithoutGil no_gil;
          encoder.finish();
        }
        return take_encoded_bytes(encoder);
      });
}

}  // namespace kote::python
