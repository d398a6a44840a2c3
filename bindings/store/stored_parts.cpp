// Row buffers, and the tables that are made of others.

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "column/concat.h"
#include "io/stored/chained_table.h"
#include "io/stored/edited_table.h"
#include "io/stored/reshaped_table.h"
#include "io/stored/row_buffer.h"
#include "io/stored/table_rows.h"

namespace kote::python {
namespace {

using stored::RowBuffer;
using stored::RowSource;
using RowNumbers = nb::ndarray<const int64_t, nb::ndim<1>, nb::c_contig>;
/// A table, or one row of literals.
using GivenRows = std::variant<TableHandle, std::vector<ExprHandle>>;

// Sources are used only with the GIL held, which makes threads take turns. These handles share
// them without referring back to Python.
struct SourceHandle {
  std::shared_ptr<RowSource> source;
};
struct BufferHandle : SourceHandle {
  RowBuffer& buffer() const { return static_cast<RowBuffer&>(*source); }
};

std::vector<int64_t> row_numbers(const RowNumbers& rows) {
  return {rows.data(), rows.data() + rows.size()};
}

void for_each_batch(const GivenRows& rows, const std::function<void(const Columns&)>& take) {
  if (const auto* table = std::get_if<TableHandle>(&rows))
    return stored::read_batches(*table->table, take);
  Columns row{.num_rows = 1};
  for (const ExprHandle& value : std::get<1>(rows)) row.vectors.push_back(value.constant());
  take(row);
}

BufferHandle open_at(const BufferHandle& handle, size_t size) {
  return handle.buffer().ends_at(size) ? handle : BufferHandle{{handle.buffer().copy(size)}};
}

/// Each gives the buffer that has the rows, and its size: another thread may add to it at once.
std::pair<BufferHandle, size_t> with_more_rows(const BufferHandle& handle, size_t size,
                                               const GivenRows& rows) {
  BufferHandle result = open_at(handle, size);
  for_each_batch(rows, [&](const Columns& batch) { result.buffer().append(batch); });
  return {result, result.buffer().size()};
}

std::pair<BufferHandle, size_t> with_encoded_rows(const BufferHandle& handle, size_t size,
                                                  const nb::bytes& encoded) {
  BufferHandle result = open_at(handle, size);
  result.buffer().append_encoded(view_of(encoded));
  return {result, result.buffer().size()};
}

nb::bytes encoded_rows(const BufferHandle& handle, const nb::iterable& rows) {
  std::string encoded;
  for (const nb::handle row : rows) handle.buffer().encode(nb::cast<size_t>(row), encoded);
  return to_bytes(encoded);
}

std::vector<std::pair<size_t, std::vector<int64_t>>> find_keys(
    const std::vector<SourceHandle>& sources, const std::vector<size_t>& fields,
    const GivenRows& rows) {
  std::vector<std::vector<Vector>> pieces(fields.size());
  for_each_batch(rows, [&](const Columns& batch) {
    for (size_t i = 0; i < fields.size(); ++i) pieces[i].push_back(batch.vectors.at(fields[i]));
  });
  if (pieces.at(0).empty()) return {};
  std::vector<Vector> keys;
  for (std::vector<Vector>& each : pieces) {
    const Type type = each.front().type();
    keys.push_back(flatten(concat(type, std::move(each))));
  }
  const stored::KeyProbe probe(fields, keys);
  std::vector<std::pair<size_t, std::vector<int64_t>>> found;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (std::vector<int64_t> like = sources[i].source->rows_like(probe); !like.empty())
      found.emplace_back(i, std::move(like));
  }
  return found;
}

TableHandle with_edits(const TableHandle& base, const RowNumbers& deleted,
                       const RowNumbers& replaced, const RowNumbers& slots,
                       const std::optional<BufferHandle>& replacements, size_t size) {
  return {stored::edited_table(base.table,
                               {row_numbers(deleted), row_numbers(replaced), row_numbers(slots),
                                replacements ? replacements->buffer().columns(size) : Columns()})};
}

TableHandle with_columns(const TableHandle& base,
                         const std::vector<std::variant<size_t, ExprHandle>>& columns) {
  std::vector<stored::ColumnOrigin> origins;
  for (const auto& column : columns) {
    const auto* value = std::get_if<ExprHandle>(&column);
    origins.push_back(value != nullptr ? stored::ColumnOrigin(value->constant())
                                       : stored::ColumnOrigin(std::get<size_t>(column)));
  }
  return {stored::reshaped_table(base.table, std::move(origins))};
}

TableHandle chain_of(const std::vector<Type>& types, const std::vector<TableHandle>& handles,
                     const std::vector<std::string>& names) {
  std::vector<Field> fields;
  fields.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i)
    fields.push_back({i < names.size() ? names[i] : "", types[i]});
  std::vector<TablePtr> tables;
  tables.reserve(handles.size());
  for (const TableHandle& handle : handles) tables.push_back(handle.table);
  return {stored::chained_table(std::move(fields), std::move(tables))};
}

TableHandle table_rows_at(const TableHandle& handle, const RowNumbers& positions) {
  const Table& table = *handle.table;
  return {memory_table(table.fields(), stored::read_rows_at(table, row_numbers(positions)))};
}

}  // namespace

void bind_stored_parts(nb::module_& module) {
  nb::class_<SourceHandle>(module, "RowSource")
      .def_static(
          "of", [](const TableHandle& it) { return SourceHandle{stored::fixed_source(it.table)}; })
      .def("__len__", [](const SourceHandle& it) { return it.source->size(); })
      .def("table",
           [](const SourceHandle& it, size_t size) { return TableHandle{it.source->table(size)}; });
  nb::class_<BufferHandle, SourceHandle>(module, "RowBuffer")
      .def_static("empty",
                  [](const std::vector<Type>& types) {
                    return BufferHandle{{std::make_shared<RowBuffer>(types)}};
                  })
      .def_prop_ro("nbytes", [](const BufferHandle& it) { return it.buffer().bytes(); })
      .def("extended", &with_more_rows)
      .def("extended_by_encoded", &with_encoded_rows)
      .def("encoded", &encoded_rows);
  module.def("find_keys", &find_keys);
  module.def("edited_table", &with_edits, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg());
  module.def("reshaped_table", &with_columns);
  module.def("chained_table", &chain_of, nb::arg(), nb::arg(), nb::arg() = nb::tuple());
  module.def("rows_at", &table_rows_at);
}

}  // namespace kote::python
