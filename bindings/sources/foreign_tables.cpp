#include "sources/foreign_tables.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "gil.h"
#include "plan/build.h"
#include "plan/foreign_table.h"

namespace kote::python {
namespace {

class AnsweredByPython final : public ForeignTable {
 public:
  AnsweredByPython(nb::object source, std::string name, std::vector<Field> fields, size_t rows)
      : source_(source),
        owner_(keep_alive(std::move(source))),
        name_(std::move(name)),
        fields_(std::move(fields)) {
    if (rows != 0) parts_.push_back({0, rows});
  }

  std::string describe() const override { return name_; }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return parts_; }
  nb::handle source() const { return source_; }

  ForeignAnswer answer(const ForeignRequest& request) const override {
    std::vector<std::pair<ExprHandle, size_t>> columns;
    for (const auto& [column, field] : request.columns) columns.push_back({{column}, field});
    const std::vector<ExprHandle> terms = wrap(request.terms);
    const WithGil gil;
    const auto [description, rows, is_whole, arrays] =
        nb::cast<std::tuple<std::string, size_t, bool, std::vector<ArrayHandle>>>(
            source_.attr("answer")(columns, std::pair(request.rows.begin, request.rows.end), terms,
                                   request.limit, request.needs_row_numbers, request.reads));
    ForeignAnswer given{description, rows, is_whole};
    for (const ArrayHandle& each : arrays) given.arrays.push_back(each.array);
    return given;
  }

 private:
  nb::handle source_;
  Owner owner_;
  std::string name_;
  std::vector<Field> fields_;
  std::vector<RowRange> parts_;
};

Plan scan_foreign(nb::object source, std::string name,
                  const std::vector<std::pair<std::string, Type>>& columns, size_t rows,
                  bool is_estimate) {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const auto& [field, type] : columns) fields.push_back({field, type});
  auto table =
      std::make_shared<AnsweredByPython>(std::move(source), std::move(name), std::move(fields),
                                         is_estimate ? std::max<size_t>(rows, 1) : rows);
  return is_estimate ? scan_of_unknown_size(std::move(table)) : scan(std::move(table));
}

}  // namespace

nb::object foreign_source_of(const Table& table) {
  const auto* answered = dynamic_cast<const AnsweredByPython*>(&table);
  return answered == nullptr ? nb::none() : nb::borrow(answered->source());
}

void bind_foreign_tables(nb::module_& module) {
  using namespace nb::literals;
  module.def("scan_foreign", &scan_foreign, "source"_a, "name"_a, "columns"_a, "rows"_a,
             nb::kw_only(), "is_estimate"_a = false);
}

}  // namespace kote::python
