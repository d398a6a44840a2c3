#include "exec/spill/stripes.h"

namespace kote {
namespace {

/// Enough for threads to end together, and few enough that each stripe fills its buffers.
constexpr size_t kStripesPerThread = 6;
constexpr int kStripeShift = 40;

}  // namespace

size_t SpillLayout::field_of(const ExprPtr& value) {
  const size_t next = values_.size();
  const size_t field = value->is_column() ? passed_.try_emplace(value->column, next).first->second
                                          : computed_.try_emplace(value.get(), next).first->second;
  if (field == next) {
    values_.push_back(value);
    columns_.push_back(value->is_column() ? value : new_column("", value->type));
  }
  return field;
}

std::vector<ExprPtr> SpillLayout::add_all(std::span<const ExprPtr> values) {
  std::vector<ExprPtr> columns;
  columns.reserve(values.size());
  for (const ExprPtr& value : values) columns.push_back(add(value));
  return columns;
}

ExprPtr SpillLayout::add_position() {
  return columns_.emplace_back(new_column("#position", kInt64Type));
}

std::vector<Field> SpillLayout::fields() const {
  std::vector<Field> fields;
  fields.reserve(columns_.size());
  for (const ExprPtr& column : columns_) fields.push_back({column->name, column->type});
  return fields;
}

size_t StripeReader::num_stripes(const Pipeline& pipeline, const Run& run) {
  return std::min(pipeline.num_morsels(), kStripesPerThread * run.settings().threads);
}

void StripeReader::run(Pipeline& pipeline, const SpillLayout& layout, Run& run,
                       const std::function<void(StripeReader&)>& drive) {
  Shares shares{pipeline.num_morsels(), num_stripes(pipeline, run)};
  pipeline.run(Schedule::kForward, [&](Lane& lane) {
    StripeReader reader(lane, layout, shares);
    drive(reader);
  });
}

StripeReader::StripeReader(Lane& lane, const SpillLayout& layout, Shares& shares)
    : lane_(lane),
      shares_(shares),
      has_position_(layout.columns().size() > layout.values().size()) {
  for (const ExprPtr& value : layout.values()) outputs_.push_back(lane.add_output(value));
}

bool StripeReader::next_stripe() {
  stripe_ = shares_.num_taken++;
  if (stripe_ >= shares_.num_stripes) return false;
  morsels_ = {stripe_ * shares_.num_morsels / shares_.num_stripes,
              (stripe_ + 1) * shares_.num_morsels / shares_.num_stripes};
  lane_.start_morsel(morsels_.begin++);
  next_position_ = static_cast<int64_t>(stripe_ << kStripeShift);
  return true;
}

bool StripeReader::next_batch() {
  while (!lane_.next_batch()) {
    if (morsels_.size() == 0) return false;
    lane_.start_morsel(morsels_.begin++);
  }
  position_ = std::exchange(next_position_, next_position_ + static_cast<int64_t>(size()));
  return true;
}

std::vector<Vector> StripeReader::batch() {
  std::vector<Vector> columns;
  columns.reserve(outputs_.size() + 1);
  for (const size_t output : outputs_) columns.push_back(lane_.retain(output));
  if (has_position_) columns.push_back(Vector::sequence(position_, size()));
  return columns;
}

}  // namespace kote
