#include "exec/execute.h"
#include "exec/window/functions.h"
#include "plan/build.h"

namespace kote {

Vector number_within(const WindowCall& call, const Partitions& partitions, Run& run) {
  const Buffer counts = Buffer::zeroed(partitions.count() * sizeof(uint32_t));
  Vector numbers = Vector::allocate(kInt64Type, partitions.num_rows());
  partitions.for_each_row(call.order.descending, run,
                          [seen = counts.as<uint32_t>(), out = numbers.data<int64_t>()](
                              size_t row, size_t part) { out[row] = seen[part]++; });
  return numbers;
}

Vector count_distinct(const WindowCall& call, const Partitions& partitions,
                      const NumberedRows& rows, Run& run) {
  const ExprPtr key = rows.column_of(partitions.numbers(), "partition");
  const Columns found =
      execute(aggregate(rows.plan, {&key, 1}, {{{}, call.function, call.arguments}}, false), run);
  const Vector numbers = flatten(found.vectors.front());
  const Vector unordered = flatten(found.vectors.back());
  const Vector counts = Vector::allocate(kInt64Type, partitions.count());
  for (size_t i = 0; i < found.num_rows; ++i)
    counts.data<int64_t>()[numbers.data<uint32_t>()[i]] = unordered.data<int64_t>()[i];
  return partitions.spread(counts);
}

}  // namespace kote
