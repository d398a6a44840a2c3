#include "exec/pipeline.h"

#include <algorithm>

#include "exec/concat_source.h"
#include "exec/execute.h"
#include "exec/join/expand.h"
#include "exec/numbering_source.h"
#include "exec/scan/scan.h"
#include "exec/stopwatch.h"
#include "exec/unnest_source.h"
#include "exec/window/window.h"
#include "plan/build.h"

namespace kote {
namespace {

/// A batch of a very wide plan gets fewer rows, to stay within about this many values.
constexpr size_t kMaxValuesPerBatch = size_t{1} << 22;

Rewriter substituting_from(const std::unordered_map<ColumnId, ExprPtr>& definitions) {
  return Rewriter([&definitions](const ExprPtr& expr) {
    const auto found = expr->is_column() ? definitions.find(expr->column) : definitions.end();
    return found == definitions.end() ? expr : found->second;
  });
}

void define(std::span<const Definition> columns, std::unordered_map<ColumnId, ExprPtr>& definitions,
            Rewriter& to_source) {
  for (const auto& [column, value] : columns) definitions[column->column] = value;
  // A column may take the id of one below, whose meaning the rewriter remembers.
  const auto is_stale = [&](const Definition& each) {
    return to_source(each.column) != each.value;
  };
  if (std::ranges::any_of(columns, is_stale)) to_source = substituting_from(definitions);
}

}  // namespace

bool streams(const Plan& plan) {
  return std::visit(
      []<class Op>(const Op&) {
        return std::is_same_v<Op, Scan> || std::is_same_v<Op, Filter> ||
               std::is_same_v<Op, Project> || std::is_same_v<Op, Join> ||
               std::is_same_v<Op, Concat> || std::is_same_v<Op, Window> ||
               std::is_same_v<Op, Unnest>;
      },
      plan.op());
}

Pipeline::Pipeline(const Plan& plan, std::vector<ExprPtr> outputs, Run& run)
    : run_(run), outputs_(std::move(outputs)) {
  Rewriter to_source = rewriter();
  attach(plan, to_source);
  for (ExprPtr& output : outputs_) output = to_source(output);
}

Pipeline::Pipeline(const Plan& join, const Probe& probe, std::vector<ExprPtr> outputs, Run& run)
    : run_(run), outputs_(std::move(outputs)) {
  Rewriter to_source = rewriter();
  attach_join(join, probe, to_source);
  for (ExprPtr& output : outputs_) output = to_source(output);
}

Rewriter Pipeline::rewriter() const { return substituting_from(definitions_); }

void Pipeline::attach(const Plan& plan, Rewriter& to_source) {
  if (plan.as<Join>() != nullptr) return attach_join(plan, prepare_join(plan, run_), to_source);
  if (plan.as<Window>() != nullptr) return attach(stream_window(plan, run_), to_source);
  if (plan.as<Filter>() == nullptr && plan.as<Project>() == nullptr) {
    if (plan.as<Concat>() != nullptr) {
      source_ = concat_source(plan, run_);
    } else if (plan.as<Unnest>() != nullptr) {
      source_ = unnest_source(plan, run_);
    } else if (std::unique_ptr<Source> numbered = numbering_source(plan, run_)) {
      source_ = std::move(numbered);
    } else {
      source_ = scan_source(streams(plan) ? plan : held_scan(plan, run_), run_);
    }
    return;
  }
  attach(plan.input(), to_source);
  Operator op = rewrite_exprs(plan.op(), to_source);
  Stage& stage = stages_.emplace_back(Stage{plan, {}});
  if (auto* filter = std::get_if<Filter>(&op)) {
    stage.terms = std::move(filter->terms);
  } else {
    define(std::get<Project>(op).definitions, definitions_, to_source);
  }
}

void Pipeline::attach_join(const Plan& plan, const Probe& probe, Rewriter& to_source) {
  if (probe.source) {
    source_ = probe.source;
  } else if (probe.matches) {
    source_ = expand_source(probe, run_);
  } else {
    attach(probe.input, to_source);
  }
  Stage& stage = stages_.emplace_back(Stage{plan, {}});
  if (probe.condition) stage.terms.push_back(to_source(probe.condition));
  if (probe.hint)
    hint_ = hint_ ? call("and", {hint_, to_source(probe.hint)}) : to_source(probe.hint);
  std::vector<Definition> columns = probe.columns;
  for (Definition& each : columns) each.value = to_source(each.value);
  define(columns, definitions_, to_source);
}

bool Pipeline::filters() const {
  return std::ranges::any_of(stages_, [](const Stage& stage) { return !stage.terms.empty(); });
}

std::optional<size_t> Pipeline::rows_before(size_t morsel) const {
  return filters() ? std::nullopt : source_->rows_before(morsel);
}

void Pipeline::count_rows() {
  if (!filters()) source_->count_rows();
}

void Pipeline::run(Schedule schedule, const std::function<void(Lane&)>& drive) {
  schedule_ = schedule;
  num_morsels_taken_ = 0;
  read_verified(*source_, [&] {
    run_.parallel_for(num_lanes(), [&](size_t index) {
      Lane lane(*this, index);
      drive(lane);
    });
  });
}

Lane::Lane(Pipeline& pipeline, size_t index)
    : pipeline_(pipeline),
      index_(index),
      to_source_(pipeline.rewriter()),
      reader_(pipeline.source_->open(
          std::clamp<size_t>(kMaxValuesPerBatch / (pipeline.outputs_.size() + 1), 1,
                             pipeline.run_.settings().batch_rows))),
      batch_(*reader_, pipeline.run_.settings().is_on(kComputeOnDictionaries)) {
  for (const Pipeline::Stage& stage : pipeline.stages_) {
    std::vector<Batch::Slot>& slots = stage_terms_.emplace_back();
    for (const ExprPtr& term : stage.terms) slots.push_back(batch_.add(term));
  }
  for (const ExprPtr& output : pipeline.outputs_) outputs_.push_back(batch_.add(output));
  num_fixed_slots_ = batch_.num_slots();
  if (pipeline.hint_) reader_->set_hint(pipeline.hint_);
}

size_t Lane::add_output(const ExprPtr& value) {
  outputs_.push_back(batch_.add(to_source_(value)));
  num_fixed_slots_ = batch_.num_slots();
  return outputs_.size() - 1;
}

void Lane::start_morsel(size_t morsel) {
  morsel_ = morsel;
  reader_->start_morsel(morsel);
  next_position_ = static_cast<int64_t>(morsel << kMorselShift);
}

bool Lane::next_morsel() {
  const Schedule schedule = pipeline_.schedule_;
  const size_t count = pipeline_.num_morsels();
  const size_t turn = schedule == Schedule::kFixed
                          ? index_ + (num_morsels_taken_++ * pipeline_.num_lanes())
                          : pipeline_.num_morsels_taken_++;
  if (turn >= count) return false;
  size_t morsel = turn;
  if (schedule == Schedule::kBackward) morsel = count - 1 - turn;
  if (schedule == Schedule::kEndsFirst) morsel = turn % 2 == 0 ? turn / 2 : count - 1 - (turn / 2);
  start_morsel(morsel);
  return true;
}

bool Lane::next_batch() {
  Run& run = pipeline_.run_;
  do {
    run.check_stop();
    if (before_batch_ && !before_batch_()) return false;
    const size_t size = reader_->next_batch();
    if (size == 0) return false;
    batch_.start(size);
    batch_.keep_where(added_terms_);
    for (size_t stage = 0; stage < stage_terms_.size() && batch_.size() != 0; ++stage) {
      const Plan& node = pipeline_.stages_[stage].node;
      const Stopwatch stopwatch(run, node);
      batch_.keep_where(stage_terms_[stage]);
      run.add_figures(node, {.rows = batch_.size()});
    }
  } while (batch_.size() == 0);
  position_ = std::exchange(next_position_, next_position_ + static_cast<int64_t>(batch_.size()));
  return true;
}

Vector Lane::retain(size_t index) {
  const Vector& values = output(index);
  const bool is_sparse = batch_.size() < batch_.original_size() / 8;
  const bool refers_to_more = values.is_encoded() || values.type().is_string();
  return is_sparse && refers_to_more && !values.is_constant() ? compact(values) : values;
}

void Lane::set_filter(std::span<const ExprPtr> terms) {
  batch_.truncate(num_fixed_slots_);
  added_terms_.clear();
  for (const ExprPtr& term : terms) added_terms_.push_back(batch_.add(term));
  if (!terms.empty()) reader_->set_hint(terms.front());
}

}  // namespace kote
