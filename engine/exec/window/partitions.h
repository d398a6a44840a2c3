#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "exec/run.h"
#include "plan/memory_table.h"

namespace kote {

/// Rows that stream without a filter, and that can be read more than once.
struct NumberedRows {
  Plan plan;
  /// An int64 that counts them from 0.
  ExprPtr position;
  size_t size;

  /// An expression for `values`, which has one for each row.
  ExprPtr column_of(const Vector& values, std::string name) const;
};

/// Which partition each row is in. Partitions are numbered from 0, in no defined order.
class Partitions {
 public:
  /// `numbers` has a uint32_t for each row, and may be empty if there is one partition.
  Partitions(size_t num_rows, size_t count, Buffer numbers)
      : num_rows_(num_rows), count_(count), numbers_(std::move(numbers)) {}

  size_t num_rows() const { return num_rows_; }
  size_t count() const { return count_; }
  /// Each row's partition: flat, or constant if there is one.
  Vector numbers() const;

  /// Each row's value, given one for each partition. It shares the numbers' memory.
  Vector spread(const Vector& by_partition) const;

  /// `count() + 1` uint32_t: where each partition would start if rows were ordered by partition.
  Buffer starts() const;
  /// The int64 row numbers in that order, given `starts()`.
  Buffer rows_by_partition(const Buffer& starts, Run& run) const;

  /// Calls `visit(row, partition)` for each of `rows` in turn.
  template <class Visit>
  void for_each_row(RowRange rows, Run& run, Visit visit) const {
    visit_rows(rows, run, [](size_t step) { return step; }, visit);
  }
  /// The same for all rows, from the last to the first if `backward`.
  template <class Visit>
  void for_each_row(bool backward, Run& run, Visit visit) const {
    if (!backward) return for_each_row(RowRange{0, num_rows_}, run, visit);
    visit_rows(
        {0, num_rows_}, run, [last = num_rows_ - 1](size_t step) { return last - step; }, visit);
  }

 private:
  template <class RowAt, class Visit>
  void visit_rows(RowRange steps, Run& run, RowAt row_at, Visit visit) const {
    const auto* numbers = numbers_.as<const uint32_t>();
    const size_t stride = run.settings().morsel_rows;
    for (size_t begin = steps.begin; begin < steps.end; begin += stride) {
      run.check_stop();
      const size_t end = std::min(begin + stride, steps.end);
      if (count_ == 1) {
        for (size_t step = begin; step < end; ++step) visit(row_at(step), size_t{0});
      } else {
        for (size_t step = begin; step < end; ++step) visit(row_at(step), numbers[row_at(step)]);
      }
    }
  }

  size_t num_rows_;
  size_t count_;
  Buffer numbers_;
};

/// The partitions of at least one row, and each aggregate's value by partition, from one pass.
std::pair<Partitions, std::vector<Vector>> partition_rows(const NumberedRows& rows,
                                                          std::span<const ExprPtr> keys,
                                                          std::vector<AggregateCall> aggregates,
                                                          Run& run);

}  // namespace kote
