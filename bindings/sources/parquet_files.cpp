#include <arrow/c/abi.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "bindings.h"
#include "gil.h"
#include "io/parquet/parquet_table.h"
#include "plan/memory_table.h"
#include "sources/files.h"
#include "sources/remote_files.h"

namespace kote::python {
namespace {

struct ParquetHandle {
  explicit ParquetHandle(const FileHandle& handle)
      : file(std::make_shared<ParquetFile>(handle.file)) {}
  explicit ParquetHandle(const RemoteFileHandle& handle)
      : file(std::make_shared<ParquetFile>(handle.file)) {}
  std::shared_ptr<const ParquetFile> file;
};

nb::list fields(const ParquetHandle& handle) {
  nb::list all;
  for (const ParquetFile::Column& column : handle.file->columns()) {
    const nb::object name = to_bytes(column.name).attr("decode")();
    all.append(nb::make_tuple(name, column.type, handle.file->null_count(column)));
  }
  return all;
}

nb::list held_types(const ParquetHandle& handle) {
  nb::list all;
  for (const ParquetFile::Column& column : handle.file->columns()) {
    const char* legacy = column.is_legacy_timestamp ? "int96" : "";
    all.append(nb::make_tuple(column.held_as, column.is_interval ? "interval" : legacy));
  }
  return all;
}

using ConstantColumn = std::pair<std::string, std::vector<ExprHandle>>;

ConstantField constant_field(const ConstantColumn& column, size_t num_files) {
  const auto& [name, values] = column;
  if (values.empty() || values.size() != num_files) fail(name, " needs a value for each file");
  ConstantField constant{{name, values.front().expr->type}, {}};
  for (const ExprHandle& value : values) {
    if (!value.expr->is_literal() || value.expr->type != constant.field.type)
      fail(name, " needs literals of one type");
    constant.value_by_file.push_back(value.expr->literal);
  }
  return constant;
}

using SuppliedColumn = std::tuple<std::string, Type, nb::callable>;

SuppliedField::Batches batches_from(nb::handle open, size_t file, size_t row_group) {
  const WithGil gil;
  const nb::object batches = nb::iter(open(file, row_group));
  return [iterator = batches.ptr(), owner = keep_alive(batches)]() -> ArrayPtr {
    const WithGil gil;
    const nb::object batch = nb::steal(PyIter_Next(iterator));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return batch ? nb::cast<ArrayHandle>(batch).array : nullptr;
  };
}

SuppliedField supplied_field(const SuppliedColumn& column) {
  const auto& [name, type, open] = column;
  return {{name, type},
          [function = open.ptr(), owner = keep_alive(open)](size_t file, size_t group) {
            return batches_from(function, file, group);
          }};
}

TableHandle from_parquet(const std::vector<ParquetHandle>& handles,
                         const std::vector<std::tuple<std::string, Type, bool>>& wanted,
                         const std::vector<ConstantColumn>& unstored,
                         const std::vector<SuppliedColumn>& undecoded, nb::object owner) {
  std::vector<std::shared_ptr<const ParquetFile>> files;
  files.reserve(handles.size());
  for (const ParquetHandle& handle : handles) files.push_back(handle.file);
  std::vector<ParquetField> columns;
  columns.reserve(wanted.size());
  for (const auto& [name, type, may_hold_nulls] : wanted)
    columns.push_back({{name, type}, may_hold_nulls});
  std::vector<ConstantField> constants;
  constants.reserve(unstored.size());
  for (const ConstantColumn& column : unstored)
    constants.push_back(constant_field(column, files.size()));
  std::vector<SuppliedField> supplied;
  supplied.reserve(undecoded.size());
  for (const SuppliedColumn& column : undecoded) supplied.push_back(supplied_field(column));
  return {parquet_table(std::move(files), std::move(columns), std::move(constants),
                        keep_alive(std::move(owner)), std::move(supplied))};
}

}  // namespace

void bind_parquet_files(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<ParquetHandle>(module, "ParquetFile")
      // Doubtful row counts are checked against pages, which Python's threads may have to fetch.
      .def(nb::init<const RemoteFileHandle&>(), "file"_a, nb::call_guard<WithoutGil>())
      .def(nb::init<const FileHandle&>(), "file"_a)
      .def_prop_ro("rows",
                   [](const ParquetHandle& handle) {
                     const std::vector<size_t>& sizes = handle.file->row_group_sizes();
                     return std::reduce(sizes.begin(), sizes.end());
                   })
      .def_prop_ro("fields", &fields)
      .def_prop_ro("held_types", &held_types)
      .def(
          "metadata",
          [](const ParquetHandle& handle, std::string_view key) -> nb::object {
            const std::optional<std::string> value = handle.file->metadata(key);
            if (!value) return nb::none();
            return to_bytes(*value);
          },
          "key"_a)
      .def("__arrow_c_schema__", [](const ParquetHandle& handle) {
        nb::capsule capsule = arrow_capsule<ArrowSchema>("arrow_schema");
        handle.file->export_schema(*static_cast<ArrowSchema*>(capsule.data()));
        return capsule;
      });

  nb::class_<TableHandle>(module, "Table")
      .def_static(
          "of_length",
          [](size_t rows) { return TableHandle{memory_table({}, {.num_rows = rows})}; }, "rows"_a)
      .def_static("from_parquet", &from_parquet, "files"_a, "columns"_a, nb::kw_only(),
                  "constants"_a = nb::tuple(), "supplied"_a = nb::tuple(), "owner"_a = nb::none());
}

}  // namespace kote::python
