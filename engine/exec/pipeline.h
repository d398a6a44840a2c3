// A pipeline streams rows from a source through filters and projections.
// An operator that needs all its input first, such as a sort, drives a pipeline on every thread
// and returns whole columns, which are the source of the next pipeline.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "exec/batch.h"
#include "exec/run.h"

namespace kote {

/// Whether a node's rows stream, rather than being computed whole.
bool streams(const Plan& plan);

/// The order in which morsels are handed to lanes.
enum class Schedule : uint8_t {
  kForward,
  kBackward,
  /// First, last, second and so on: sorted data shows its extremes early.
  kEndsFirst,
  /// Forward, and each lane gets the same morsels on every run, so float sums repeat exactly.
  kFixed,
};

class Lane;
struct Probe;

class Pipeline {
 public:
  /// Gives the values of `outputs` for the rows of `plan`. Operators below it that need all their
  /// input run now.
  Pipeline(const Plan& plan, std::vector<ExprPtr> outputs, Run& run);
  /// For a join whose right side is ready.
  Pipeline(const Plan& join, const Probe& probe, std::vector<ExprPtr> outputs, Run& run);
  Pipeline(std::shared_ptr<Source> source, std::vector<ExprPtr> outputs, Run& run)
      : run_(run), source_(std::move(source)), outputs_(std::move(outputs)) {}

  /// As expressions over the source.
  const std::vector<ExprPtr>& outputs() const { return outputs_; }
  size_t num_morsels() const { return source_->num_morsels(); }
  size_t num_lanes() const { return std::min(num_morsels(), run_.settings().threads); }
  /// How many rows come out before a morsel, if that is known without running.
  std::optional<size_t> rows_before(size_t morsel) const;

  /// The same as a Source's.
  size_t max_rows() const { return source_->max_rows(); }
  void count_rows();
  void verify() const { source_->verify(); }

  /// Calls `drive` once for each lane, in parallel.
  void run(Schedule schedule, const std::function<void(Lane&)>& drive);

 private:
  friend class Lane;

  /// A node that rows stream through, with the terms it filters by as expressions over the source.
  struct Stage {
    Plan node;
    std::vector<ExprPtr> terms;
  };

  void attach(const Plan& plan, Rewriter& to_source);
  void attach_join(const Plan& plan, const Probe& probe, Rewriter& to_source);
  /// Turns expressions over the plan into expressions over the source.
  Rewriter rewriter() const;
  bool filters() const;

  Run& run_;
  std::shared_ptr<Source> source_;
  std::vector<Stage> stages_;
  /// The columns that the stages add.
  std::unordered_map<ColumnId, ExprPtr> definitions_;
  /// Optional: true of every row that the stages keep.
  ExprPtr hint_;
  std::vector<ExprPtr> outputs_;
  Schedule schedule_ = Schedule::kForward;
  std::atomic<size_t> num_morsels_taken_ = 0;
};

/// One thread's share of a pipeline.
class Lane {
 public:
  Lane(Pipeline& pipeline, size_t index);

  size_t index() const { return index_; }

  /// Adds an expression over the pipeline's plan, before any rows are read.
  size_t add_output(const ExprPtr& value);

  bool next_morsel();
  /// For a source that reads through this lane, and so chooses the morsels itself.
  void start_morsel(size_t morsel);
  /// Rows of a lower morsel come earlier.
  size_t morsel() const { return morsel_; }
  /// Moves to the morsel's next batch that has any rows.
  bool next_batch();

  size_t size() const { return batch_.size(); }
  const Vector& output(size_t index) { return batch_.value(outputs_[index]); }
  /// An output that may be held on to, without keeping far more than its own rows alive.
  Vector retain(size_t index);
  void keep(Selection rows) { batch_.keep(std::move(rows)); }
  /// A number for the batch's first row. Numbers grow with the rows' order, not one by one.
  int64_t position() const { return position_; }

  /// From the next batch on, rows are dropped unless all of `terms` are true. They are built on
  /// the pipeline's outputs, and replace the terms set before.
  void set_filter(std::span<const ExprPtr> terms);
  /// Called before each batch is read, even one that is then dropped whole. False ends the morsel.
  void before_each_batch(std::function<bool()> callback) { before_batch_ = std::move(callback); }

  static size_t morsel_of(int64_t position) { return position >> kMorselShift; }

 private:
  static constexpr int kMorselShift = 36;

  Pipeline& pipeline_;
  size_t index_;
  Rewriter to_source_;
  std::unique_ptr<Reader> reader_;
  Batch batch_;
  std::vector<std::vector<Batch::Slot>> stage_terms_;
  std::vector<Batch::Slot> outputs_;
  size_t num_fixed_slots_;
  std::vector<Batch::Slot> added_terms_;
  std::function<bool()> before_batch_;

  size_t num_morsels_taken_ = 0;
  size_t morsel_ = 0;
  int64_t position_ = 0;
  int64_t next_position_ = 0;
};

}  // namespace kote
