#pragma once

#include <unordered_map>
#include <vector>

#include "exec/reader.h"

namespace kote {

/// The rows that one thread is working on, and the values of expressions for them.
///
/// A value is read or computed when first asked for, once, and only for the rows still kept. So a
/// filter's columns are decoded first and the others only for survivors, with no planning.
class Batch {
 public:
  /// Stands for an expression.
  using Slot = size_t;

  Batch(Reader& reader, bool computes_on_dictionaries)
      : reader_(reader), computes_on_dictionaries_(computes_on_dictionaries) {}

  Slot add(const ExprPtr& expr);
  size_t num_slots() const { return steps_.size(); }
  /// Forgets the expressions added since there were `num_slots`.
  void truncate(size_t num_slots);

  /// Begins the reader's current batch, of `size` rows.
  void start(size_t size);
  size_t size() const { return size_; }
  /// The size before any rows were dropped.
  size_t original_size() const { return original_size_; }

  /// Good until the next call of `keep`, `start` or `add`.
  const Vector& value(Slot slot);
  void keep(Selection rows);
  /// Keeps the rows where all of `terms` are true.
  void keep_where(std::span<const Slot> terms);

 private:
  static constexpr Slot kNoRoot = SIZE_MAX;

  struct Step {
    ExprPtr expr;
    std::optional<size_t> input = {};
    std::vector<Slot> arguments = {};
    /// The one step that all values here follow from: itself if they follow from several, and
    /// kNoRoot if from none.
    Slot root = kNoRoot;
    bool reads_text = false;

    Vector value = {};
    size_t batch_number = 0;
    size_t selections_applied = 0;

    /// Of a root: its latest dictionary, and how many rows have used it.
    Dictionary dictionary = {};
    size_t dictionary_rows = 0;
    /// Of any other: its value for each entry of `computed_for`.
    Dictionary entries = {};
    Dictionary computed_for = {};
  };

  Vector compute(Slot slot);
  /// Null if some entry fails.
  Dictionary compute_entries(Slot slot, const Dictionary& dictionary);

  Reader& reader_;
  bool computes_on_dictionaries_;
  std::vector<Step> steps_;
  std::unordered_map<const Expr*, Slot> slots_;
  std::unordered_map<ColumnId, Slot> column_slots_;

  size_t batch_number_ = 0;
  size_t size_ = 0;
  size_t original_size_ = 0;
  /// Each chooses among the rows that those before it left.
  std::vector<Selection> selections_;
  /// The first `num_combined_` of them as one choice among the original rows.
  std::optional<Selection> combined_;
  size_t num_combined_ = 0;
};

}  // namespace kote
