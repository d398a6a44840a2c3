#include "exec/pipeline.h"

#include <algorithm>

#include "exec/execute.h"
#include "exec/scan.h"
#include "exec/stopwatch.h"
#include "plan/build.h"

namespace kote {
namespace {

/// A batch of a very wide plan gets fewer rows, to stay within about this many values.
constexpr size_t kMaxValuesPerBatch = size_t{1} << 22;

}  // namespace

Pipeline::Pipeline(const Plan& plan, std::vector<ExprPtr> outputs, Run& run)
    : run_(run), outputs_(std::move(outputs)) {
  const Plan* node = &plan;
  for (; node->as<Filter>() != nullptr || node->as<Project>() != nullptr; node = &node->input()) {
    stages_.push_back({*node, {}});
  }
  std::ranges::reverse(stages_);
  const bool is_scan = node->as<Scan>() != nullptr;
  source_ = scan_source(is_scan ? *node : scan(node->columns(), execute(*node, run)), run);

  Rewriter to_source = Rewriter::substituting({});
  for (Stage& stage : stages_) {
    const Operator op = rewrite_exprs(stage.node.op(), to_source);
    if (const auto* filter = std::get_if<Filter>(&op)) {
      stage.terms = filter->terms;
    } else {
      to_source = inline_definitions(std::get<Project>(op));
    }
  }
  for (ExprPtr& output : outputs_) output = to_source(output);
}

std::optional<size_t> Pipeline::rows_before(size_t morsel) const {
  const auto filters = [](const Stage& stage) { return !stage.terms.empty(); };
  return std::ranges::any_of(stages_, filters) ? std::nullopt : source_->rows_before(morsel);
}

void Pipeline::run(Schedule schedule, const std::function<void(Lane&)>& drive) {
  schedule_ = schedule;
  num_morsels_taken_ = 0;
  source_->verified([&] {
    run_.parallel_for(num_lanes(), [&](size_t index) {
      Lane lane(*this, index);
      drive(lane);
    });
  });
}

Lane::Lane(Pipeline& pipeline, size_t index)
    : pipeline_(pipeline),
      index_(index),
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
}

bool Lane::next_morsel() {
  const Schedule schedule = pipeline_.schedule_;
  const size_t count = pipeline_.num_morsels();
  const size_t turn = schedule == Schedule::kFixed
                          ? index_ + (num_morsels_taken_++ * pipeline_.num_lanes())
                          : pipeline_.num_morsels_taken_++;
  if (turn >= count) return false;
  morsel_ = turn;
  if (schedule == Schedule::kBackward) morsel_ = count - 1 - turn;
  if (schedule == Schedule::kEndsFirst) morsel_ = turn % 2 == 0 ? turn / 2 : count - 1 - (turn / 2);
  reader_->start_morsel(morsel_);
  next_position_ = static_cast<int64_t>(morsel_ << kMorselShift);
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
