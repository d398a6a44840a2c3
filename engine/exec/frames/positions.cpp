// Functions of rows that are already sorted, from which SQL's windows are put together. A position
// counts all the rows from 0.
#include <algorithm>
#include <numeric>

#include "column/gather.h"
#include "column/order_word.h"
#include "exec/frames/frames.h"

namespace kote {
namespace {

/// Missing values tie, and so do NaNs.
template <class T>
void mark_changes(const Vector& key, RowRange rows, uint8_t* differs) {
  const T* values = key.data<T>();
  const uint8_t* mask = key.mask();
  for (size_t row = std::max<size_t>(rows.begin, 1); row < rows.end; ++row) {
    bool is_same = values[row] == values[row - 1];
    if constexpr (std::is_floating_point_v<T>)
      is_same = order_word(values[row]) == order_word(values[row - 1]);
    if (mask != nullptr && (mask[row] | mask[row - 1]) != 0) is_same = mask[row] == mask[row - 1];
    differs[row] |= static_cast<uint8_t>(!is_same);
  }
}

Vector runs(std::string_view function, std::span<const Vector> keys, Run& run) {
  const size_t size = keys.front().size();
  const Buffer flags = Buffer::zeroed(size + 1);
  uint8_t* starts_run = flags.as();
  run.parallel_for_rows(size, [&](RowRange rows) {
    for (const Vector& key : keys)
      visit_type(key.type(), [&]<class T>(T) { mark_changes<T>(key, rows, starts_run); });
  });
  Vector result = Vector::allocate(kInt64Type, size);
  auto* out = result.data<int64_t>();
  if (function == "run_number") {
    std::inclusive_scan(starts_run, starts_run + size, out, std::plus(), int64_t{0});
  } else if (function == "run_start") {
    for (size_t row = 0, start = 0; row < size; ++row)
      out[row] = static_cast<int64_t>(start = starts_run[row] != 0 ? row : start);
  } else {
    for (size_t row = size, end = size; row > 0; --row)
      out[row - 1] = static_cast<int64_t>(end = starts_run[row] != 0 ? row : end);
  }
  return result;
}

template <class T>
bool comes_before(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) return order_word(a) < order_word(b);
  return a < b;
}

template <class T>
void search_rows(const WindowCall& call, std::span<const Vector> in, RowRange rows, int64_t* out) {
  const Vector& key = in[0];
  const auto size = static_cast<int64_t>(key.size());
  const bool passes_ties = call.function == "search_after";
  for (size_t row = rows.begin; row < rows.end; ++row) {
    const T& target = in[1].data<T>()[row];
    const auto is_passed = [&](const T& value) {
      const size_t place = &value - key.data<T>();
      if (key.mask() != nullptr && key.mask()[place] != 0) return call.order.missing_first;
      const T& earlier = call.order.descending ? target : value;
      const T& later = call.order.descending ? value : target;
      return passes_ties ? !comes_before(later, earlier) : comes_before(earlier, later);
    };
    const int64_t begin = std::clamp<int64_t>(in[2].data<int64_t>()[row], 0, size);
    const int64_t end = std::clamp(in[3].data<int64_t>()[row], begin, size);
    const T* values = key.data<T>();
    out[row] = std::partition_point(values + begin, values + end, is_passed) - values;
  }
}

Vector search(const WindowCall& call, std::span<const Vector> arguments, Run& run) {
  const Vector found = Vector::allocate(kInt64Type, arguments[0].size());
  run.parallel_for_rows(found.size(), [&](RowRange rows) {
    visit_type(arguments[0].type(),
               [&]<class T>(T) { search_rows<T>(call, arguments, rows, found.data<int64_t>()); });
  });
  return found.with_mask(arguments[1].mask_buffer() ? compact(arguments[1]).mask_buffer()
                                                    : Buffer());
}

Vector value_at(const Vector& values, const Vector& positions) {
  const ExprPtr place = new_column("", kInt64Type);
  Vector argument = positions;
  return evaluate(*lookup(std::make_shared<VectorArray>(values), "", place), {&argument, 1});
}

}  // namespace

Vector over_sorted_rows(const WindowCall& call, std::vector<Vector> arguments, Run& run) {
  if (call.function == "value_at") return value_at(arguments[0], arguments[1]);
  for (Vector& argument : arguments) argument = flatten(argument);
  if (call.function.starts_with("run_")) return runs(call.function, arguments, run);
  if (call.function.starts_with("search")) return search(call, arguments, run);
  if (call.function == "count_below")
    return count_below(arguments[0], arguments[1], Frames(std::span(arguments).subspan(2)), run);
  return aggregate_frames(call, arguments, run);
}

}  // namespace kote
