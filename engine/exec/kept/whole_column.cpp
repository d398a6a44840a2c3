#include "exec/kept/whole_column.h"

#include <deque>

#include "column/value_index.h"
#include "exec/execute.h"
#include "expr/traverse.h"
#include "plan/build.h"
#include "plan/foreign_table.h"

namespace kote {
namespace {

/// Text repeats if each thread finds no more distinct values than this, and a share of its rows.
constexpr size_t kFreeEntries = 4096;
constexpr size_t kRowsPerEntry = 16;

std::optional<Vector> as_dictionary(const Plan& query, Run& run) {
  if (!streams(query.input())) return std::nullopt;
  Pipeline pipeline(query.input(), query.exprs(), run);
  const std::optional<size_t> size = pipeline.rows_before(pipeline.num_morsels());
  if (!size || *size == 0) return std::nullopt;

  const Type type = pipeline.outputs().front()->type;
  const Buffer codes = Buffer::of<uint32_t>(*size);
  std::deque<ValueIndex> of_lane;
  for (size_t lane = 0; lane < pipeline.num_lanes(); ++lane) of_lane.emplace_back(type);
  std::vector<size_t> lane_of_morsel(pipeline.num_morsels());
  std::atomic<bool> repeats = true;
  pipeline.run(Schedule::kForward, [&](Lane& lane) {
    ValueIndex& index = of_lane[lane.index()];
    size_t rows_seen = 0;
    while (repeats && lane.next_morsel()) {
      lane_of_morsel[lane.morsel()] = lane.index();
      uint32_t* next = codes.as<uint32_t>() + *pipeline.rows_before(lane.morsel());
      while (repeats && lane.next_batch()) {
        index.insert(lane.output(0), std::exchange(next, next + lane.size()));
        rows_seen += lane.size();
        if (index.size() > kFreeEntries + (rows_seen / kRowsPerEntry)) repeats = false;
      }
    }
  });
  if (!repeats) return std::nullopt;

  ValueIndex merged(type);
  std::vector<std::vector<uint32_t>> final_codes;
  for (const ValueIndex& index : of_lane) {
    final_codes.emplace_back(index.size());
    if (index.size() != 0) merged.insert(index.values(), final_codes.back().data());
  }
  run.parallel_for(pipeline.num_morsels(), [&](size_t morsel) {
    const std::vector<uint32_t>& final_code = final_codes[lane_of_morsel[morsel]];
    const std::span rows(codes.as<uint32_t>() + *pipeline.rows_before(morsel),
                         codes.as<uint32_t>() + *pipeline.rows_before(morsel + 1));
    for (uint32_t& code : rows) code = final_code[code];
  });
  return Vector::encoded(std::make_shared<const Vector>(merged.values()), *size, codes);
}

}  // namespace

Vector whole_column(const Plan& rows, const ExprPtr& value, Run& run) {
  const Plan query =
      with_foreign_answers(optimize(project(rows, {&value, 1}, {}), run.settings().disabled), true);
  if (value->type.is_string()) {
    if (std::optional<Vector> encoded = as_dictionary(query, run)) return std::move(*encoded);
  }
  return execute(query, run).vectors.front();
}

std::optional<Vector> whole_column_by_entries(const Array& source, std::span<const ExprPtr> reads,
                                              const ExprPtr& value, Run& run) {
  const Dictionary dictionary = source.slice(0, 1).dictionary();
  const Buffer codes = Buffer::of<uint32_t>(source.size());
  std::atomic<bool> has_one_dictionary = true;
  run.parallel_for_rows(source.size(), [&](RowRange rows) {
    const Vector part = source.slice(rows.begin, rows.size());
    if (part.is_encoded() && part.dictionary() == dictionary) {
      std::copy_n(part.codes(), rows.size(), codes.as<uint32_t>() + rows.begin);
    } else {
      has_one_dictionary = false;
    }
  });
  if (!has_one_dictionary) return std::nullopt;

  const ExprPtr entry = new_column("entry", source.type());
  std::unordered_map<ExprPtr, ExprPtr> replacements;
  for (const ExprPtr& read : reads) replacements[read] = entry;
  const ExprPtr of_entry = Rewriter::replacing(std::move(replacements))(value);
  const Plan entries = scan({&entry, 1}, {dictionary->size(), {*dictionary}});
  const Vector results = flatten(compute(entries, {of_entry}, run).vectors.front());
  return Vector::encoded(std::make_shared<const Vector>(results), source.size(), codes);
}

}  // namespace kote
