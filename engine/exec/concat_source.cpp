#include "exec/concat_source.h"

#include <algorithm>
#include <deque>

#include "exec/pipeline.h"

namespace kote {
namespace {

class ConcatSource final : public Source {
 public:
  ConcatSource(Plan plan, Run& run) : plan_(std::move(plan)), run_(run) {
    for (const ExprPtr& column : plan_.columns()) outputs_.emplace(column->column, outputs_.size());
    for (const Plan& input : plan_.inputs()) {
      const Pipeline& pipeline = inputs_.emplace_back(input, plan_.columns(), run);
      first_morsels_.push_back(first_morsels_.back() + pipeline.num_morsels());
    }
    find_first_rows();
  }

  size_t num_morsels() const override { return first_morsels_.back(); }

  std::optional<size_t> rows_before(size_t morsel) const override {
    if (first_rows_.empty()) return std::nullopt;
    if (morsel == num_morsels()) return first_rows_.back();
    const size_t input = input_of(morsel);
    return first_rows_[input] + *inputs_[input].rows_before(morsel - first_morsels_[input]);
  }

  size_t max_rows() const override {
    size_t total = 0;
    for (const Pipeline& input : inputs_) total += std::min(input.max_rows(), SIZE_MAX - total);
    return total;
  }

  void count_rows() override {
    for (Pipeline& input : inputs_) input.count_rows();
    find_first_rows();
  }

  void verify() const override {
    for (const Pipeline& input : inputs_) input.verify();
  }
  std::unique_ptr<Reader> open(size_t /*batch_rows*/) const override {
    return std::make_unique<ConcatReader>(*this);
  }

 private:
  class ConcatReader final : public Reader {
   public:
    explicit ConcatReader(const ConcatSource& source) : source_(source) {}

    std::optional<size_t> find_input(const ExprPtr& expr) override {
      const auto found = source_.outputs_.find(expr->column);
      return found != source_.outputs_.end() ? std::optional(found->second) : std::nullopt;
    }
    void start_morsel(size_t morsel) override {
      const size_t input = source_.input_of(morsel);
      if (!lane_ || input != input_) lane_.emplace(source_.inputs_[input], 0);
      input_ = input;
      lane_->start_morsel(morsel - source_.first_morsels_[input]);
    }
    size_t next_batch() override {
      const size_t size = lane_->next_batch() ? lane_->size() : 0;
      source_.run_.add_figures(source_.plan_, {.rows = size});
      return size;
    }
    Vector read(size_t input, const Selection* chosen) override {
      return only_chosen(lane_->output(input), chosen);
    }

   private:
    const ConcatSource& source_;
    size_t input_ = 0;
    std::optional<Lane> lane_;
  };

  size_t input_of(size_t morsel) const {
    return std::ranges::upper_bound(first_morsels_, morsel) - first_morsels_.begin() - 1;
  }

  void find_first_rows() {
    first_rows_ = {0};
    for (const Pipeline& input : inputs_) {
      const std::optional<size_t> size = input.rows_before(input.num_morsels());
      if (!size) return first_rows_.clear();
      first_rows_.push_back(first_rows_.back() + *size);
    }
  }

  Plan plan_;
  Run& run_;
  std::unordered_map<ColumnId, size_t> outputs_;
  mutable std::deque<Pipeline> inputs_;
  std::vector<size_t> first_morsels_{0};
  /// Empty unless every input's row count is known.
  std::vector<size_t> first_rows_;
};

}  // namespace

std::unique_ptr<Source> concat_source(const Plan& plan, Run& run) {
  return std::make_unique<ConcatSource>(plan, run);
}

}  // namespace kote
