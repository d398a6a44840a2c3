// A value from all the elements of a list, or of two.
#include <cmath>

#include "column/gather.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"

namespace kote::sql {
namespace {

/// Calls `reduce(row, first, end)` with the positions in `lists.elements` of each row's elements.
template <class Reduce>
Vector reduce_lists(Arguments in, const UnpackedLists& lists, const Type& type, Reduce reduce) {
  const auto* offsets = lists.offsets.as<size_t>();
  RowWriter writer(type, in);
  writer.fill([&](size_t row) { return reduce(row, offsets[row], offsets[row + 1]); });
  return writer.finish();
}

/// NULL elements are skipped, and the result is NULL if there is no other.
template <class T, class Combine>
Vector fold_lists(Arguments in, const Signature& types, Combine combine) {
  const UnpackedLists lists = unpack_lists(in[0], types.arguments[0]);
  const uint8_t* nulls = lists.elements.mask();
  const Buffer values =
      std::is_same_v<T, Wide> ? unpack_wides(lists.elements) : lists.elements.values_buffer();
  return reduce_lists(in, lists, types.result.engine, [&](size_t, size_t first, size_t end) {
    std::optional<T> total;
    for (size_t i = first; i < end; ++i) {
      if (nulls == nullptr || nulls[i] == 0)
        total = total ? combine(*total, values.as<T>()[i]) : values.as<T>()[i];
    }
    return total;
  });
}

/// The second argument goes between the elements.
Vector join_lists(Arguments in, const Signature& types) {
  const UnpackedLists lists = unpack_lists(in[0], types.arguments[0]);
  const RowReader<std::string_view> texts(lists.elements);
  const RowReader<std::string_view> separators(in[1]);
  std::string out;
  return reduce_lists(in, lists, kBytesType,
                      [&](size_t row, size_t first, size_t end) -> std::string_view {
                        out.clear();
                        for (size_t i = first; i < end; ++i)
                          (out += i == first ? "" : separators[row]) += texts[i];
                        return out;
                      });
}

/// Of two lists of floats. The option says which measure.
template <class T>
Vector measure_vectors(Arguments in, const Signature& types) {
  const UnpackedLists lefts = unpack_lists(in[0], types.arguments[0]);
  const UnpackedLists rights = unpack_lists(in[1], types.arguments[1]);
  const bool is_distance = types.options[0] == "distance";
  const bool is_cosine = types.options[0] == "cosine";
  const auto has_null = [](const Vector& elements, size_t first, size_t size) {
    return elements.mask() != nullptr && std::memchr(elements.mask() + first, 1, size) != nullptr;
  };
  return reduce_lists(
      in, lefts, types.result.engine,
      [&](size_t row, size_t first, size_t end) -> std::optional<T> {
        const size_t size = end - first;
        const size_t* other = rights.offsets.as<size_t>() + row;
        if (other[1] - other[0] != size)
          fail<DataError>("The vectors have ", size, " and ", other[1] - other[0], " elements");
        if (has_null(lefts.elements, first, size) || has_null(rights.elements, *other, size)) {
          fail<DataError>("A vector cannot contain NULL");
        }
        const T* a = lefts.elements.data<T>() + first;
        const T* b = rights.elements.data<T>() + *other;
        const auto sum_of = [&](auto term) {
          T sum = 0;
          for (size_t i = 0; i < size; ++i) sum += term(a[i], b[i]);
          return sum;
        };
        if (is_distance) return std::sqrt(sum_of([](T x, T y) { return (x - y) * (x - y); }));
        const T product = sum_of(std::multiplies());
        if (!is_cosine) return product;
        if (size == 0) return std::nullopt;
        const T norms = sum_of([](T x, T) { return x * x; }) * sum_of([](T, T y) { return y * y; });
        return std::max<T>(-1, std::min<T>(product / std::sqrt(norms), 1));
      });
}

}  // namespace

void add_list_reductions(ScalarTable& table) {
  table.add("list_sum", kFails, [](Arguments in, const Signature& types) {
    if (!types.result.is_exact()) return fold_lists<double>(in, types, std::plus());
    return fold_lists<Wide>(in, types, [range = ExactRange(types.result)](Wide a, Wide b) {
      if (__builtin_add_overflow(a, b, &a) || !range.holds(a))
        fail<RangeError>("Overflow in the sum of a list");
      return a;
    });
  });
  table.add("list_product", kTotal, [](Arguments in, const Signature& types) {
    return fold_lists<double>(in, types, std::multiplies());
  });
  table.add("list_join", kTotal, join_lists);
  table.add("vector_measure", kFails, [](Arguments in, const Signature& types) {
    return types.result.engine.kind == Kind::kFloat32 ? measure_vectors<float>(in, types)
                                                      : measure_vectors<double>(in, types);
  });
}

}  // namespace kote::sql
