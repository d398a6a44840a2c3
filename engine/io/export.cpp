#include "io/export.h"

#include <map>

#include "column/gather.h"
#include "column/missing.h"
#include "exec/execute.h"

namespace kote {
namespace {

ExportedColumn export_fixed(const Vector& vector, Run& run) {
  ExportedColumn column{.type = vector.type()};
  const size_t size = vector.size();
  const bool may_be_masked = vector.stored().mask() != nullptr;
  if (vector.is_flat() && vector.values_buffer().is_exclusive() &&
      (!may_be_masked || vector.mask_buffer().is_exclusive())) {
    column.values = vector.values_buffer();
    column.mask = vector.mask_buffer();
  } else {
    const AnswerMemory answer;
    const size_t width = column.type.width();
    column.values = Buffer::allocate(size * width);
    if (may_be_masked) column.mask = Buffer::allocate(size);
    run.parallel_for_rows(size, [&](RowRange rows) {
      flatten_into(vector.slice(rows.begin, rows.size()), column.values.as() + (rows.begin * width),
                   may_be_masked ? column.mask.as() + rows.begin : nullptr);
    });
  }
  if (may_be_masked && !any_flag(column.mask.as(), size)) column.mask = {};
  return column;
}

/// `compute` may give strings to its argument instead of returning them.
ExportedRows export_computed(std::span<const Type> types, Run& run,
                             const std::function<Columns(const TextSink&)>& compute) {
  // An Arrow column may come in chunks, so each morsel's strings are written once, by its thread.
  std::vector<std::map<size_t, PackedText>> chunks(types.size());
  std::mutex mutex;
  const TextSink take_text = [&](size_t output, size_t order, std::span<const Vector> parts) {
    if (parts.empty()) return;
    const AnswerMemory answer;
    PackedText chunk = pack_text(parts);
    const std::scoped_lock lock(mutex);
    chunks[output].emplace(order, std::move(chunk));
  };
  Columns rows = compute(take_text);

  ExportedRows exported{rows.num_rows, {}};
  for (size_t output = 0; output < chunks.size(); ++output) {
    const Type& type = types[output];
    ExportedColumn column{.type = type};
    if (const Vector vector = std::move(rows.vectors[output]); !type.is_string()) {
      column = export_fixed(vector, run);
    } else {
      run.parallel_for_rows(vector.size(), [&](RowRange range) {
        take_text(output, range.begin, std::array{vector.slice(range.begin, range.size())});
      });
    }
    for (auto& [order, chunk] : chunks[output]) column.chunks.push_back(std::move(chunk));
    exported.columns.push_back(std::move(column));
  }
  for (ExportedColumn& column : exported.columns) {
    column.values.leave_budget();
    column.mask.leave_budget();
    for (PackedText& chunk : column.chunks) chunk.memory.leave_budget();
  }
  return exported;
}

}  // namespace

ExportedRows export_query(const Plan& plan, Run& run) {
  return export_computed(types_of(plan.columns()), run, [&](const TextSink& take_text) {
    return run_query(plan, run, take_text);
  });
}

ExportedRows export_rows(Columns rows, Run& run) {
  std::vector<Type> types;
  types.reserve(rows.vectors.size());
  for (const Vector& vector : rows.vectors) types.push_back(vector.type());
  return export_computed(types, run, [&](const TextSink&) { return std::move(rows); });
}

}  // namespace kote
