// SQL's rows as Python's tuples.

#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "column/gather.h"
#include "expr/sql/casts/casts.h"
#include "expr/sql/dates/civil.h"
#include "expr/sql/packed_nested.h"
#include "runs/streams.h"

// This needs Python's main header first.
#include <datetime.h>

namespace kote::python {
namespace {

using Objects = std::vector<nb::object>;
using sql::Family;

Objects sql_objects(const Vector& values, const sql::SqlType& type);

/// `make(row)` gives a new reference, or null with Python's error set.
template <class Make>
Objects each_present(const Vector& values, Make make) {
  Objects objects(values.size());
  const uint8_t* mask = values.mask();
  for (size_t row = 0; row < objects.size(); ++row) {
    objects[row] = mask != nullptr && mask[row] != 0 ? nb::none() : nb::steal(make(row));
    if (!objects[row].is_valid()) nb::raise_python_error();
  }
  return objects;
}

PyObject* python_text(std::string_view text) {
  return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), nullptr);
}

/// For types whose Python class reads SQL's spelling.
Objects parsed_by(nb::handle python_class, const Vector& values, const sql::SqlType& type) {
  const Vector texts = flatten(sql::to_text(values, type));
  return each_present(values, [&](size_t row) {
    return python_class(nb::steal(python_text(texts.data<StringRef>()[row].view())))
        .release()
        .ptr();
  });
}

Objects plain_numbers(const Vector& values) {
  return visit_fixed(values.type(), [&]<class T>(T) {
    return each_present(values, [numbers = values.data<T>()](size_t row) {
      if constexpr (std::is_floating_point_v<T>) return PyFloat_FromDouble(numbers[row]);
      if constexpr (std::is_same_v<T, uint64_t>) return PyLong_FromUnsignedLongLong(numbers[row]);
      return PyLong_FromLongLong(static_cast<int64_t>(numbers[row]));
    });
  });
}

Objects huge_integers(const Vector& values) {
  return each_present(values, [&](size_t row) {
    const sql::Wide value = sql::unpack_wide(values.data<StringRef>()[row]);
    if (value == static_cast<int64_t>(value))
      return PyLong_FromLongLong(static_cast<int64_t>(value));
    std::string digits;
    sql::append_decimal(digits, value, 0);
    return PyLong_FromString(digits.c_str(), nullptr, 10);
  });
}

struct ClockTime {
  explicit ClockTime(int64_t micros)
      : hour(static_cast<int>(micros / kMicrosPerHour)),
        minute(static_cast<int>(micros / kMicrosPerMinute % 60)),
        second(static_cast<int>(micros / kMicrosPerSecond % 60)),
        fraction(static_cast<int>(micros % kMicrosPerSecond)) {}

  int hour, minute, second, fraction;
};

/// A year that Python lacks is given as text.
Objects moments(const Vector& values, const sql::SqlType& type) {
  const bool is_date = type.family == Family::kDate;
  const int64_t per_second = is_date ? 1 : ticks_per_second(values.type().unit);
  PyObject* zone = values.type().zone != nullptr ? PyDateTime_TimeZone_UTC : Py_None;
  return each_present(values, [&](size_t row) {
    const int64_t ticks = is_date ? values.data<int32_t>()[row] : values.data<int64_t>()[row];
    const int64_t per_day = is_date ? 1 : per_second * kSecondsPerDay;
    const CivilDate date = sql::civil_of(floor_divide(ticks, per_day));
    if (date.year < 1 || date.year > 9999) {
      const Vector text = flatten(sql::to_text(values.slice(row, 1), type));
      return python_text(text.data<StringRef>()->view());
    }
    const auto [month, day] = std::pair<int, int>(date.month, date.day);
    if (is_date) return PyDate_FromDate(date.year, month, day);
    const int64_t rest = floor_modulo(ticks, per_day);
    const ClockTime time(per_second > kMicrosPerSecond ? rest / (per_second / kMicrosPerSecond)
                                                       : rest * (kMicrosPerSecond / per_second));
    return PyDateTimeAPI->DateTime_FromDateAndTime(date.year, month, day, time.hour, time.minute,
                                                   time.second, time.fraction, zone,
                                                   PyDateTimeAPI->DateTimeType);
  });
}

Objects times_of_day(const Vector& values) {
  return each_present(values, [&](size_t row) {
    const ClockTime time(values.data<int64_t>()[row]);
    if (time.hour == 24) return python_text("24:00:00");
    return PyTime_FromTime(time.hour, time.minute, time.second, time.fraction);
  });
}

Objects intervals(const Vector& values) {
  return each_present(values, [&](size_t row) {
    const sql::Wide length = sql::unpack_interval(values.data<StringRef>()[row]).length();
    const auto days = std::clamp<sql::Wide>(length / kMicrosPerDay, INT32_MIN, INT32_MAX);
    const auto micros = static_cast<int64_t>(length % kMicrosPerDay);
    return PyDelta_FromDSU(static_cast<int>(days), static_cast<int>(micros / kMicrosPerSecond),
                           static_cast<int>(micros % kMicrosPerSecond));
  });
}

/// Takes one object from each column.
PyObject* tuple_of(std::span<Objects> columns, size_t row) {
  PyObject* tuple = PyTuple_New(std::ssize(columns));
  for (size_t i = 0; tuple != nullptr && i < columns.size(); ++i)
    PyTuple_SET_ITEM(tuple, i, columns[i][row].release().ptr());
  return tuple;
}

Objects lists(const Vector& values, const sql::SqlType& type) {
  const sql::UnpackedLists unpacked = sql::unpack_lists(values, type);
  const Objects elements = sql_objects(unpacked.elements, type.children.front());
  const auto* offsets = unpacked.offsets.as<int64_t>();
  return each_present(values, [&](size_t row) {
    nb::list list;
    for (int64_t at = offsets[row]; at < offsets[row + 1]; ++at) list.append(elements[at]);
    return type.family == Family::kArray ? PyList_AsTuple(list.ptr()) : list.release().ptr();
  });
}

Objects structs(const Vector& values, const sql::SqlType& type) {
  std::vector<Objects> fields;
  Objects names;
  for (const Vector& field : sql::unpack_structs(values, type)) {
    names.push_back(nb::steal(python_text(type.names[fields.size()])));
    fields.push_back(sql_objects(field, type.children[fields.size()]));
  }
  return each_present(values, [&](size_t row) {
    if (type.names.front().empty()) return tuple_of(fields, row);
    nb::dict members;
    for (size_t i = 0; i < fields.size(); ++i) members[names[i]] = fields[i][row];
    return members.release().ptr();
  });
}

Objects flat_objects(const Vector& values, const sql::SqlType& type) {
  const auto bytes_at = [&](size_t row) { return values.data<StringRef>()[row].view(); };
  switch (type.family) {
    case Family::kNull: return Objects(values.size(), nb::none());
    case Family::kBoolean:
      return each_present(values,
                          [&](size_t row) { return PyBool_FromLong(values.data<uint8_t>()[row]); });
    case Family::kInteger:
    case Family::kFloat: return type.is_wide() ? huge_integers(values) : plain_numbers(values);
    case Family::kDecimal:
      return parsed_by(nb::module_::import_("decimal").attr("Decimal"), values, type);
    case Family::kUuid: return parsed_by(nb::module_::import_("uuid").attr("UUID"), values, type);
    case Family::kText:
      return each_present(values, [&](size_t row) { return python_text(bytes_at(row)); });
    case Family::kBlob:
      return each_present(values, [&](size_t row) {
        const std::string_view bytes = bytes_at(row);
        return PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size()));
      });
    case Family::kEnum:
      return each_present(
          values, [&](size_t row) { return python_text(type.names[values.data<int32_t>()[row]]); });
    case Family::kDate:
    case Family::kTimestamp: return moments(values, type);
    case Family::kTime: return times_of_day(values);
    case Family::kInterval: return intervals(values);
    case Family::kList:
    case Family::kArray: return lists(values, type);
    case Family::kStruct: return structs(values, type);
  }
  fail("unknown family of types");
}

Objects sql_objects(const Vector& values, const sql::SqlType& type) {
  // Rows may share an object only if it cannot be changed.
  if (values.is_flat() || type.is_nested()) return flat_objects(flatten(values), type);
  if (values.is_constant())
    return Objects(values.size(), flat_objects(flatten(values.slice(0, 1)), type).front());
  if (values.entries().size() > values.size()) return flat_objects(flatten(values), type);
  const Objects entries = flat_objects(values.entries(), type);
  Objects objects(values.size());
  for (size_t row = 0; row < objects.size(); ++row) objects[row] = entries[values.codes()[row]];
  return objects;
}

/// The collector would walk the young tuples again and again, and find nothing to free.
class PausedCollector {
 public:
  PausedCollector() = default;
  PausedCollector(const PausedCollector&) = delete;
  PausedCollector& operator=(const PausedCollector&) = delete;
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = PyGC_Disable() != 0;
};

nb::list next_tuples(StreamHandle& stream, size_t count, const std::vector<sql::SqlType>& types,
                     bool peeks) {
  constexpr size_t kRowsAtOnce = size_t{1} << 16;
  const bool may_hold_cycles = std::ranges::any_of(types, &sql::SqlType::is_nested);
  nb::list tuples;
  while (tuples.size() < count) {
    Columns piece;
    const size_t wanted = std::min(count - tuples.size(), kRowsAtOnce);
    stream.use([&](RowStream& rows, Run&) {
      piece = rows.take_joined(wanted);
      if (peeks && piece.num_rows != 0) rows.put_back({piece});
    });
    if (piece.num_rows == 0) break;
    const PausedCollector paused;
    std::vector<Objects> columns;
    for (const sql::SqlType& type : types)
      columns.push_back(sql_objects(piece.vectors.at(columns.size()), type));
    for (size_t row = 0; row < piece.num_rows; ++row) {
      const nb::object tuple = nb::steal(tuple_of(columns, row));
      if (!tuple.is_valid()) nb::raise_python_error();
      if (!may_hold_cycles) PyObject_GC_UnTrack(tuple.ptr());
      tuples.append(tuple);
    }
    if (peeks || piece.num_rows < wanted) break;
  }
  return tuples;
}

}  // namespace

void bind_sql_tuples(nb::module_& module) {
  using namespace nb::literals;
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) nb::raise_python_error();
  module.def("next_tuples", &next_tuples, "stream"_a, "count"_a, "types"_a, "peeks"_a = false);
}

}  // namespace kote::python
