// A value from all the elements of a list.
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
}

}  // namespace kote::sql
