#include "io/sql_arrow/arrow_result.h"

#include <map>

#include "exec/execute.h"

namespace kote::sql {
namespace {

/// Takes the parts of columns from any thread, in any order.
class ChunkCollector {
 public:
  ChunkCollector(std::span<const SqlType> types, TextLayout layout)
      : types_(types), layout_(layout), chunks_(types.size()) {}

  void add(size_t column, size_t order, std::span<const Vector> parts) {
    if (parts.empty()) return;
    const AnswerMemory answer;
    std::vector<ArrowChunk> made = to_arrow_chunks(parts, types_[column], layout_);
    const std::scoped_lock lock(mutex_);
    chunks_[column].emplace(order, std::move(made));
  }

  ArrowColumns finish() {
    ArrowColumns columns(chunks_.size());
    for (size_t column = 0; column < columns.size(); ++column) {
      for (auto& [order, made] : chunks_[column])
        std::ranges::move(made, std::back_inserter(columns[column]));
    }
    return columns;
  }

 private:
  std::span<const SqlType> types_;
  TextLayout layout_;
  std::mutex mutex_;
  std::vector<std::map<size_t, std::vector<ArrowChunk>>> chunks_;
};

}  // namespace

ArrowColumns query_to_arrow(const Plan& plan, std::span<const SqlType> types, TextLayout layout,
                            Run& run) {
  ChunkCollector collector(types, layout);
  Columns rows = run_query(plan, run, std::bind_front(&ChunkCollector::add, &collector));
  for (size_t column = 0; column < types.size(); ++column) {
    const Vector values = std::move(rows.vectors[column]);
    if (values.size() == 0) continue;
    if (has_arrow_layout(types[column]) && values.is_flat() &&
        values.values_buffer().is_exclusive()) {
      collector.add(column, 0, {&values, 1});
      continue;
    }
    run.parallel_for_rows(values.size(), [&](RowRange range) {
      collector.add(column, range.begin, std::array{values.slice(range.begin, range.size())});
    });
  }
  return collector.finish();
}

ArrowColumns batches_to_arrow(std::vector<Columns> batches, size_t chunk_rows,
                              std::span<const SqlType> types, TextLayout layout, Run& run) {
  std::vector<size_t> starts{0};
  size_t total = 0;
  for (size_t batch = 0, rows = 0; batch < batches.size(); ++batch) {
    rows += batches[batch].num_rows;
    if (rows < chunk_rows && batch + 1 < batches.size()) continue;
    starts.push_back(batch + 1);
    total += std::exchange(rows, 0);
  }
  ChunkCollector collector(types, layout);
  const auto convert = [&](size_t task) {
    const size_t chunk = task / types.size();
    const size_t column = task % types.size();
    std::vector<Vector> parts;
    for (size_t batch = starts[chunk]; batch < starts[chunk + 1]; ++batch)
      parts.push_back(std::move(batches[batch].vectors[column]));
    collector.add(column, chunk, parts);
  };
  const size_t num_tasks = (starts.size() - 1) * types.size();
  if (total > run.settings().batch_rows) {
    run.parallel_for(num_tasks, convert);
  } else {
    for (size_t task = 0; task < num_tasks; ++task) convert(task);
  }
  return collector.finish();
}

}  // namespace kote::sql
