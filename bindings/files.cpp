#include "files.h"

#include <arrow/c/abi.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "io/parquet/parquet_table.h"
#include "plan/memory_table.h"

namespace kote::python {
namespace {

struct DescriptorHandle {
  explicit DescriptorHandle(int number) : descriptor(std::make_shared<Descriptor>(number)) {}
  std::shared_ptr<const Descriptor> descriptor;
};

/// A path need not be valid UTF-8.
std::string printable(const nb::str& name) {
  const auto bytes = nb::cast<nb::bytes>(name.attr("encode")("utf-8", "backslashreplace"));
  return {bytes.c_str(), bytes.size()};
}

FileHandle open_file(const nb::str& name, const DescriptorHandle& handle) {
  return {std::make_shared<File>(printable(name), handle.descriptor)};
}

struct ParquetHandle {
  explicit ParquetHandle(const FileHandle& handle)
      : file(std::make_shared<ParquetFile>(handle.file)) {}
  std::shared_ptr<const ParquetFile> file;
};

nb::bytes read_bytes(const FileHandle& handle, size_t offset, size_t size) {
  if (size > handle.file->size())
    fail<SourceError>(handle.file->name(), " ends before byte ", size);
  nb::bytes bytes(nullptr, size);
  char* out = PyBytes_AsString(bytes.ptr());
  {
    const nb::gil_scoped_release no_gil;
    handle.file->read(offset, size, out);
  }
  return bytes;
}

nb::list fields(const ParquetHandle& handle) {
  nb::list all;
  for (const ParquetFile::Column& column : handle.file->columns()) {
    const nb::object name = nb::bytes(column.name.data(), column.name.size()).attr("decode")();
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

TableHandle from_parquet(const std::vector<ParquetHandle>& handles,
                         const std::vector<std::tuple<std::string, Type, bool>>& wanted,
                         nb::object owner) {
  std::vector<std::shared_ptr<const ParquetFile>> files;
  files.reserve(handles.size());
  for (const ParquetHandle& handle : handles) files.push_back(handle.file);
  std::vector<ParquetField> columns;
  columns.reserve(wanted.size());
  for (const auto& [name, type, may_hold_nulls] : wanted)
    columns.push_back({{name, type}, may_hold_nulls});
  return {parquet_table(std::move(files), std::move(columns), keep_alive(std::move(owner)))};
}

}  // namespace

void bind_files(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<DescriptorHandle>(module, "Descriptor", nb::is_weak_referenceable())
      .def(nb::init<int>(), "number"_a)
      .def("fileno", [](const DescriptorHandle& handle) { return handle.descriptor->number(); });

  nb::class_<FileHandle>(module, "File")
      .def(nb::new_(&open_file), "name"_a, "descriptor"_a)
      .def_prop_ro("size", [](const FileHandle& handle) { return handle.file->size(); })
      .def("read", &read_bytes, "offset"_a, "size"_a)
      .def("verify", [](const FileHandle& handle) { handle.file->verify(); })
      .def(
          "move_to_memory", [](const FileHandle& handle) { return handle.file->move_to_memory(); },
          nb::call_guard<nb::gil_scoped_release>())
      .def(
          "move_to",
          [](const FileHandle& handle, const DescriptorHandle& copy, size_t offset) {
            handle.file->move_to(copy.descriptor, offset);
          },
          "copy"_a, "offset"_a);

  nb::class_<ParquetHandle>(module, "ParquetFile")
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
            return nb::bytes(value->data(), value->size());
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
                  "owner"_a = nb::none());
}

}  // namespace kote::python
