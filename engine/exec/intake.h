#pragma once

#include "exec/collect.h"
#include "plan/held_rows.h"

namespace kote {

/// The input of an operator that needs all of it: values over the rows of a plan. The operators
/// below run once, on construction, however many times the rows are then read.
class Intake {
 public:
  Intake(Plan plan, std::vector<ExprPtr> values, Run& run);

  /// Nothing unless there is room for them, and for `work_per_row` bytes more.
  std::optional<Columns> try_collect(size_t work_per_row);
  /// On disk if there is no room for them.
  HeldRows hold();
  /// Whole, though the buffers may then be paged.
  Columns collect();
  /// Whole, for the user. Strings may go to `take_text` instead.
  Columns collect_answer(const TextSink& take_text);

  /// Its outputs are the values, and its lanes can add others.
  Pipeline& pipeline();

 private:
  /// Columns that an operator has already computed whole are passed on without a copy.
  Columns from_whole(const Columns& rows) const;
  const Columns* whole() const { return held_ ? std::get_if<Columns>(&*held_) : nullptr; }

  Plan plan_;
  std::vector<ExprPtr> values_;
  Run& run_;
  /// The plan's rows, unless they stream.
  std::optional<HeldRows> held_;
  std::optional<Pipeline> pipeline_;
};

/// The columns `wanted` out of `rows`, which holds `columns`.
HeldRows pick(std::span<const ExprPtr> wanted, std::span<const ExprPtr> columns,
              const HeldRows& rows);

}  // namespace kote
