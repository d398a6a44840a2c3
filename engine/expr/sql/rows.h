// Turns a function of one row of SQL values into a kernel. It is not called where an argument is
// NULL. This is for functions that branch or build text; kernels/map.h is for those that vectorise.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "column/stopping.h"
#include "expr/function.h"
#include "expr/sql/interval.h"

namespace kote::sql {

/// Reads a flat or constant vector as numbers, string_views, Wides or Intervals.
template <class T>
class RowReader {
  static constexpr bool kIsPacked =
      std::is_same_v<T, std::string_view> || std::is_same_v<T, Wide> || std::is_same_v<T, Interval>;
  using Stored = std::conditional_t<kIsPacked, StringRef, T>;

 public:
  explicit RowReader(const Vector& vector)
      : values_(vector.data<Stored>()), row_bits_(vector.is_flat() ? SIZE_MAX : 0) {
    if (vector.stored_width() != sizeof(Stored)) fail("a SQL kernel cannot read ", vector.type());
  }

  T operator[](size_t row) const {
    const Stored& stored = values_[row & row_bits_];
    if constexpr (std::is_same_v<T, std::string_view>) {
      return stored.view();
    } else if constexpr (std::is_same_v<T, Wide>) {
      return unpack_wide(stored);
    } else if constexpr (std::is_same_v<T, Interval>) {
      return unpack_interval(stored);
    } else {
      return stored;
    }
  }

 private:
  const Stored* values_;
  size_t row_bits_;
};

/// Builds a flat vector. Text is copied.
class RowWriter {
 public:
  /// Rows that are flagged in `nulls` are NULL already.
  RowWriter(const Type& type, size_t size, Buffer nulls = {});
  /// So are those in which any of `arguments` is.
  RowWriter(const Type& type, Arguments arguments);
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  ~RowWriter();

  /// Puts `value_of(row)` in each row that is not NULL already.
  template <class ValueOf>
  void fill(ValueOf value_of) {
    const uint8_t* nulls = given_nulls_.as();
    for (size_t row = 0, size = size_; row < size; ++row) {
      if (row % kRowsPerStopCheck == kRowsPerStopCheck - 1) check_current_run();
      if (nulls == nullptr || nulls[row] == 0) put(row, value_of(row));
    }
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  void put(size_t row, T value) {
    if (sizeof(T) != width_) wrong_width();
    values_.as<T>()[row] = value;
  }
  /// The type may be any integer or decimal that holds the value.
  void put(size_t row, Wide value);
  void put(size_t row, std::string_view text);
  void put(size_t row, const Interval& interval);
  template <class T>
  void put(size_t row, const std::optional<T>& value) {
    value ? put(row, *value) : put_null(row);
  }
  void put_null(size_t row);

  Vector finish();

 private:
  /// A row may be a long text or list.
  static constexpr size_t kRowsPerStopCheck = 512;

  [[noreturn]] void wrong_width() const;

  Type type_;
  size_t size_;
  size_t width_;
  Buffer values_;
  Buffer given_nulls_;
  Buffer own_nulls_;
  TextArena arena_;
};

namespace detail {

template <class Op, class... In, size_t... index>
Vector map_readers(const Type& type, Arguments in, Op& op, std::index_sequence<index...> /*all*/) {
  if (in.size() != sizeof...(In)) fail("a SQL kernel was given ", in.size(), " arguments");
  const std::tuple readers{RowReader<std::decay_t<In>>(in[index])...};
  RowWriter writer(type, in);
  writer.fill([&](size_t row) { return op(std::get<index>(readers)[row]...); });
  return writer.finish();
}

template <class Op, class Out, class... In>
Vector map_signature(const Type& type, Arguments in, Op& op, Out (Op::* /*call*/)(In...) const) {
  return map_readers<Op, In...>(type, in, op, std::index_sequence_for<In...>());
}

template <class Op, class... In>
Vector map_signature(const Type& type, Arguments in, Op& op,
                     void (Op::* /*call*/)(std::string&, In...) const) {
  std::string text;
  auto build = [&](In... values) -> std::string_view {
    text.clear();
    op(text, values...);
    return text;
  };
  return map_readers<decltype(build), In...>(type, in, build, std::index_sequence_for<In...>());
}

}  // namespace detail

/// `op` is a lambda whose parameters say how to read the arguments. It returns a value or an
/// optional one, or else appends to a std::string& that it takes first.
template <class Op>
Vector map_values(const Type& type, Arguments in, Op op) {
  return detail::map_signature(type, in, op, &Op::operator());
}

template <class Op>
Vector map_values(const Type& type, const Vector& input, Op op) {
  return map_values(type, Arguments(&input, 1), op);
}

}  // namespace kote::sql
