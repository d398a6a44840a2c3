#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "gil.h"
#include "io/stored/segment_layout.h"
#include "io/stored/segment_table.h"
#include "runs/streams.h"
#include "runs/user_calls.h"

namespace kote::python {
namespace {

using stored::SegmentFile;
using MaybeOffset = std::optional<size_t>;
/// Type, validity, offsets, values, codes, the number of entries, and the zones.
using ColumnPlaces =
    std::tuple<Type, MaybeOffset, MaybeOffset, size_t, MaybeOffset, size_t, nb::list>;

struct SegmentFileHandle {
  std::shared_ptr<const SegmentFile> file;
};

nb::object bound_to_python(const Bound& bound) {
  return std::visit(Overloaded{[](const std::string& text) { return to_bytes(text).attr("hex")(); },
                               [](auto number) { return nb::cast(number); }},
                    bound);
}

Bound bound_from_python(nb::handle value, const Type& type) {
  if (type.is_string()) {
    const nb::bytes text(nb::handle(&PyBytes_Type).attr("fromhex")(value));
    return std::string(view_of(text));
  }
  if (type.is_float()) return nb::cast<double>(value);
  return type.kind == Kind::kUInt64 ? Bound(nb::cast<uint64_t>(value))
                                    : Bound(nb::cast<int64_t>(value));
}

nb::object bytes_to_python(const stored::Bytes& bytes) {
  return bytes.buffer ? to_numpy(bytes.buffer, bytes.size, {Kind::kUInt8}) : nb::none();
}

nb::list laid_out(const stored::SegmentRows& rows, size_t zone_rows, const Settings& settings) {
  if (zone_rows == 0) fail("a zone has at least one row");
  std::vector<stored::LaidOutColumn> columns(rows.columns.vectors.size());
  {
    const WithoutGil no_gil;
    Run(settings, check_signals).parallel_for(columns.size(), [&](size_t i) {
      columns[i] = stored::lay_out(rows.columns.vectors[i], zone_rows);
    });
  }
  nb::list described;
  for (const stored::LaidOutColumn& column : columns) {
    nb::list zones;
    for (const Bounds& bounds : column.bounds) {
      const auto& range = bounds.range;
      zones.append(nb::make_tuple(bounds.may_be_missing, bounds.may_be_present,
                                  range ? bound_to_python(range->min) : nb::none(),
                                  range ? bound_to_python(range->max) : nb::none()));
    }
    described.append(nb::make_tuple(bytes_to_python(column.validity),
                                    bytes_to_python(column.offsets), bytes_to_python(column.values),
                                    bytes_to_python(column.codes), column.num_entries, zones));
  }
  return described;
}

TableHandle segment_rows_as_table(const stored::SegmentRows& rows) {
  std::vector<Field> fields;
  for (const Vector& column : rows.columns.vectors) fields.push_back({"", column.type()});
  return {memory_table(std::move(fields), rows.columns)};
}

stored::SegmentRows next_segment_rows(StreamHandle& stream, size_t max_rows, size_t max_bytes) {
  stored::SegmentRows taken;
  stream.use(
      [&](RowStream& rows, Run&) { taken = stored::take_segment_rows(rows, max_rows, max_bytes); });
  return taken;
}

TableHandle open_segment(const SegmentFileHandle& handle, size_t num_rows, size_t zone_rows,
                         const std::vector<ColumnPlaces>& places) {
  std::vector<stored::SegmentColumn> columns;
  for (const auto& [type, validity, offsets, values, codes, num_entries, zones] : places) {
    stored::SegmentColumn column{type, validity, offsets.value_or(0), values, codes, num_entries};
    for (const nb::handle zone : zones) {
      Bounds& bounds = column.bounds.emplace_back();
      bounds.may_be_missing = nb::cast<bool>(zone[0]);
      bounds.may_be_present = nb::cast<bool>(zone[1]);
      if (!zone[2].is_none())
        bounds.range = {bound_from_python(zone[2], type), bound_from_python(zone[3], type)};
    }
    columns.push_back(std::move(column));
  }
  return {stored::segment_table(handle.file, num_rows, zone_rows, std::move(columns))};
}

SegmentFileHandle map_segment(const nb::bytes& path, size_t size, const nb::bytes& checksums) {
  std::vector<uint64_t> sums(checksums.size() / sizeof(uint64_t));
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] = load<uint64_t>(checksums.c_str() + (i * sizeof(uint64_t)));
  return {std::make_shared<SegmentFile>(std::string(view_of(path)), size, std::move(sums))};
}

nb::bytes block_checksums(const nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig>& bytes) {
  std::vector<uint64_t> sums;
  {
    const WithoutGil no_gil;
    sums = SegmentFile::checksums_of({bytes.data(), bytes.size()});
  }
  return nb::bytes(sums.data(), sums.size() * sizeof(uint64_t));
}

}  // namespace

void bind_segments(nb::module_& module) {
  nb::class_<stored::SegmentRows>(module, "SegmentRows")
      .def_static("take", &next_segment_rows)
      .def("__len__", [](const stored::SegmentRows& it) { return it.columns.num_rows; })
      .def_ro("nbytes", &stored::SegmentRows::bytes)
      .def("table", &segment_rows_as_table)
      .def("laid_out", &laid_out);
  nb::class_<SegmentFileHandle>(module, "SegmentFile")
      .def_static("map", &map_segment)
      .def_static("checksums_of", &block_checksums)
      .def("table", &open_segment);
}

}  // namespace kote::python
