#include "expr/sql/casts/casts.h"

#include <strings.h>

#include "column/gather.h"
#include "column/missing.h"
#include "expr/sql/dates/civil.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"
#include "expr/sql/vectors/float_arrays.h"

namespace kote::sql {
namespace {

bool is_numeric(const SqlType& type) {
  return type.is_exact() || type.family == Family::kFloat || type.family == Family::kBoolean;
}

Vector all_null(const SqlType& type, size_t size) {
  return flatten(Vector::missing(type.engine, size));
}

/// The first row that is NULL in `after` alone.
std::optional<size_t> first_lost_row(const Vector& before, const Vector& after) {
  if (after.mask() == nullptr || after.mask() == before.mask()) return std::nullopt;
  for (size_t row = 0; row < after.size(); ++row) {
    if (after.mask()[row] != 0 && !before.is_missing(row)) return row;
  }
  return std::nullopt;
}

std::string shown_value(const Vector& values, size_t row, const SqlType& type) {
  constexpr size_t kMostShown = 200;
  const Vector texts = to_text(flatten(values.slice(row, 1)), type);
  std::string_view text = texts.data<StringRef>()->view();
  size_t size = std::min(text.size(), kMostShown);
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return join_text(text.substr(0, size), size < text.size() ? "..." : "");
}

Vector convert_times(const Vector& values, const SqlType& from, const SqlType& to) {
  if (from.family == Family::kDate) {
    const int64_t per_day = kSecondsPerDay * ticks_per_second(to.engine.unit);
    return map_values(to.engine, values,
                      [=](int32_t days) { return if_finite<int64_t>(Wide{days} * per_day); });
  }
  const int64_t given = ticks_per_second(from.engine.unit);
  const int64_t per_day = kSecondsPerDay * given;
  if (to.family == Family::kDate) {
    return map_values(to.engine, values, [=](int64_t ticks) {
      return if_finite<int32_t>(given == kMicrosPerSecond ? day_of(ticks)
                                                          : floor_divide(ticks, per_day));
    });
  }
  const int64_t wanted = ticks_per_second(to.engine.unit);
  const bool keeps_day = to.family == Family::kTimestamp;
  const int64_t ratio = std::max(given, wanted) / std::min(given, wanted);
  // Nanoseconds are cut off, but coarser units are rounded to.
  const bool rounds = wanted < kMicrosPerSecond;
  return map_values(to.engine, values, [=](int64_t ticks) {
    if (!keeps_day) ticks = floor_modulo(ticks, per_day);
    if (wanted >= given) return if_finite<int64_t>(Wide{ticks} * ratio);
    return std::optional(rounds ? divide_rounding(ticks, ratio) : ticks / ratio);
  });
}

Vector convert_lists(const Vector& values, const SqlType& from, const SqlType& to,
                     OnFailure on_failure) {
  if (from.children[0].family == Family::kFloat && to.is_raw_array()) {
    if (std::optional<Vector> converted = convert_float_arrays(values, from, to)) return *converted;
  }
  const auto [offsets, elements] = unpack_lists(values, from);
  const std::span<const int64_t> bounds(offsets.as<int64_t>(), values.size() + 1);
  const Buffer nulls = Buffer::allocate(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    const bool fits = to.width == 0 || bounds[row + 1] - bounds[row] == to.width;
    nulls.as()[row] = fits && !values.is_missing(row) ? 0 : 1;
  }
  return pack_lists(bounds, cast_values(elements, from.children[0], to.children[0], on_failure), to,
                    nulls);
}

/// Fields are matched by name if both types have names, and otherwise by position.
Vector convert_structs(const Vector& values, const SqlType& from, const SqlType& to,
                       OnFailure on_failure) {
  const std::vector<Vector> given = unpack_structs(values, from);
  const bool is_by_name = !from.names[0].empty() && !to.names[0].empty();
  std::vector<Vector> fields;
  for (size_t i = 0; i < to.children.size(); ++i) {
    size_t source = is_by_name ? 0 : i;
    while (is_by_name && source < given.size() &&
           strcasecmp(from.names[source].c_str(), to.names[i].c_str()) != 0) {
      ++source;
    }
    fields.push_back(source < given.size() ? cast_values(given[source], from.children[source],
                                                         to.children[i], on_failure)
                                           : all_null(to.children[i], values.size()));
  }
  return pack_structs(fields, values.mask_buffer());
}

Vector convert_or_null(const Vector& values, const SqlType& from, const SqlType& to,
                       OnFailure on_failure) {
  using enum Family;
  if (from.family == kNull) return all_null(to, values.size());
  if (is_numeric(from) && is_numeric(to)) return convert_numbers(values, from, to);
  if (to.family == kText) return to_text(values, from);
  if (from.family == kText || from.family == kEnum) {
    const Vector texts = to_text(values, from);
    return to.is_nested() ? parse_nested(texts, to, on_failure) : parse_scalars(texts, to);
  }
  if (from.is_list() && to.is_list()) return convert_lists(values, from, to, on_failure);
  if (from.family == kStruct && to.family == kStruct) {
    return convert_structs(values, from, to, on_failure);
  }
  if (from.family == to.family && from.engine.unit == to.engine.unit) {
    return values.with_type(to.engine);
  }
  if (from.family == kUuid && to.family == kBlob) return values;
  if (from.family == kBlob && to.family == kUuid) {
    return map_values(to.engine, values, [](std::string_view bytes) {
      return bytes.size() == sizeof(Wide) ? std::optional(bytes) : std::nullopt;
    });
  }
  const bool is_of_times = from.family == kTimestamp
                               ? to.family == kTimestamp || to.family == kDate || to.family == kTime
                               : from.family == kDate && to.family == kTimestamp;
  return is_of_times ? convert_times(values, from, to) : all_null(to, values.size());
}

/// The end of the error for the one value of `value`, if its length is why it is no such array.
std::string wrong_length(const Vector& value, const SqlType& from, const SqlType& to) {
  if (to.family != Family::kArray) return "";
  SqlType list = to;
  list.family = Family::kList;
  list.width = 0;
  const Vector elements = convert_or_null(value, from, list, OnFailure::kNull);
  const size_t length = unpack_lists(elements, list).elements.size();
  if (elements.is_missing(0) || std::cmp_equal(length, to.width)) return "";
  return join_text(": a list of length ", length, " is no array of length ", to.width);
}

}  // namespace

Vector cast_values(const Vector& values, const SqlType& from, const SqlType& to,
                   OnFailure on_failure) {
  const Vector flat = flatten(values);
  Vector result = convert_or_null(flat, from, to, on_failure);
  if (on_failure == OnFailure::kNull) return result;
  const std::optional<size_t> row = first_lost_row(flat, result);
  if (!row) return result;
  const std::string lengths = wrong_length(flat.slice(*row, 1), from, to);
  const std::string shown = shown_value(flat, *row, from);
  if (from.family == Family::kText) {
    fail<ConversionError>("Could not convert string '", shown, "' to ", to.name, lengths);
  }
  fail<ConversionError>("Could not cast the ", from.name, " value ", shown, " to ", to.name,
                        is_numeric(from) && is_numeric(to) ? ": it is out of range" : lengths);
}

void add_casts(ScalarTable& table) {
  table.add("cast", kFails, [](Arguments in, const Signature& types) {
    return cast_values(in[0], types.arguments[0], types.result);
  });
  table.add("try_cast", kTotal, [](Arguments in, const Signature& types) {
    return cast_values(in[0], types.arguments[0], types.result, OnFailure::kNull);
  });
  // A result that was worked out in a wider type.
  table.add("fit", kFails, [](Arguments in, const Signature& types) {
    Vector result = convert_numbers(in[0], types.arguments[0], types.result);
    if (const std::optional<size_t> row = first_lost_row(in[0], result)) {
      fail<RangeError>("Overflow: ", shown_value(in[0], *row, types.arguments[0]),
                       " does not fit in ", types.result.name);
    }
    return result;
  });
  // The first argument, unless the second is true. The options are the kind of error, and the
  // words around the other arguments in its message.
  table.add("unless", kFailsAndSeesNulls, [](Arguments in, const Signature& types) {
    const Buffer is_bad = true_flags(flatten(in[1]));
    const auto* first = static_cast<const uint8_t*>(std::memchr(is_bad.as(), 1, in[1].size()));
    if (first == nullptr) return in[0];
    std::string message = types.options[1];
    for (size_t i = 2; i < in.size(); ++i) {
      message += shown_value(in[i], first - is_bad.as(), types.arguments[i]) + types.options[i];
    }
    if (types.options[0] == "conversion") throw ConversionError(message);
    if (types.options[0] == "range") throw RangeError(message);
    throw DataError(message);
  });
}

}  // namespace kote::sql
