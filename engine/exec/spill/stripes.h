#pragma once

#include "exec/pipeline.h"

namespace kote {

/// The values that go to disk, each once, and the columns that stand for them when read back.
class SpillLayout {
 public:
  SpillLayout() = default;
  explicit SpillLayout(std::span<const ExprPtr> values) { add_all(values); }

  /// A column stands for itself.
  ExprPtr add(const ExprPtr& value) { return columns_[field_of(value)]; }
  std::vector<ExprPtr> add_all(std::span<const ExprPtr> values);
  size_t field_of(const ExprPtr& value);
  /// The last column: an int64 that grows with the rows' order.
  ExprPtr add_position();

  /// Without the position.
  const std::vector<ExprPtr>& values() const { return values_; }
  const std::vector<ExprPtr>& columns() const { return columns_; }
  std::vector<Field> fields() const;

 private:
  std::vector<ExprPtr> values_;
  std::vector<ExprPtr> columns_;
  std::unordered_map<const Expr*, size_t> computed_;
  std::unordered_map<ColumnId, size_t> passed_;
};

/// One thread's way through a pipeline that is cut into stripes of consecutive morsels. Whatever
/// is written for each stripe is thus in order once the stripes are put end to end.
class StripeReader {
 public:
  static size_t num_stripes(const Pipeline& pipeline, const Run& run);
  /// Calls `drive` once for each thread, in parallel.
  static void run(Pipeline& pipeline, const SpillLayout& layout, Run& run,
                  const std::function<void(StripeReader&)>& drive);

  bool next_stripe();
  size_t stripe() const { return stripe_; }

  bool next_batch();
  size_t size() const { return lane_.size(); }
  /// The layout's columns. They may be held on to.
  std::vector<Vector> batch();

 private:
  struct Shares {
    size_t num_morsels;
    size_t num_stripes;
    std::atomic<size_t> num_taken = 0;
  };

  StripeReader(Lane& lane, const SpillLayout& layout, Shares& shares);

  Lane& lane_;
  Shares& shares_;
  std::vector<size_t> outputs_;
  bool has_position_;
  size_t stripe_ = 0;
  RowRange morsels_;
  int64_t position_ = 0;
  int64_t next_position_ = 0;
};

}  // namespace kote
