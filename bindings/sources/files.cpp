#include "sources/files.h"

#include "gil.h"
#include "io/size_error.h"

namespace kote::python {

nb::bytes read_bytes(const ByteSource& source, size_t offset, size_t size) {
  if (size > source.size()) fail<SourceError>(source.name(), " ends before byte ", size);
  nb::bytes bytes(nullptr, size);
  char* out = PyBytes_AsString(bytes.ptr());
  {
    const WithoutGil no_gil;
    source.read(offset, size, out);
  }
  return bytes;
}

namespace {

struct DescriptorHandle {
  explicit DescriptorHandle(int number) : descriptor(std::make_shared<Descriptor>(number)) {}
  std::shared_ptr<const Descriptor> descriptor;
};

FileHandle open_file(const nb::str& name, const DescriptorHandle& handle) {
  return {std::make_shared<File>(printable(name), handle.descriptor)};
}

}  // namespace

void bind_files(nb::module_& module) {
  using namespace nb::literals;
  const nb::exception<SizeError> size_error(module, "SizeError", module.attr("SourceError"));
  nb::class_<DescriptorHandle>(module, "Descriptor", nb::is_weak_referenceable())
      .def(nb::init<int>(), "number"_a)
      .def("fileno", [](const DescriptorHandle& handle) { return handle.descriptor->number(); });

  nb::class_<FileHandle>(module, "File")
      .def(nb::new_(&open_file), "name"_a, "descriptor"_a)
      .def_prop_ro("size", [](const FileHandle& handle) { return handle.file->size(); })
      .def(
          "read",
          [](const FileHandle& handle, size_t offset, size_t size) {
            return read_bytes(*handle.file, offset, size);
          },
          "offset"_a, "size"_a)
      .def_static(
          "within",
          [](const nb::str& name, const DescriptorHandle& copy, size_t offset, size_t size) {
            const ByteRange range{offset, size};
            return FileHandle{std::make_shared<File>(printable(name), copy.descriptor, range)};
          },
          "name"_a, "copy"_a, "offset"_a, "size"_a)
      .def("verify", [](const FileHandle& handle) { handle.file->verify(); })
      .def(
          "move_to_memory", [](const FileHandle& handle) { return handle.file->move_to_memory(); },
          nb::call_guard<WithoutGil>())
      .def(
          "move_to",
          [](const FileHandle& handle, const DescriptorHandle& copy, size_t offset) {
            handle.file->move_to(copy.descriptor, offset);
          },
          "copy"_a, "offset"_a);
}

}  // namespace kote::python
