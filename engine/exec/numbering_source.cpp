#include "exec/numbering_source.h"

#include <algorithm>
#include <numeric>

#include "exec/pipeline.h"
#include "exec/row_guess.h"
#include "exec/weight.h"

namespace kote {
namespace {

/// Up to this, holding the rows is quicker than finding them twice.
constexpr size_t kMostHeldToNumber = size_t{128} << 20;

class NumberingSource final : public Source {
 public:
  NumberingSource(const Plan& plan, std::vector<ExprPtr> passed, Run& run)
      : plan_(plan),
        run_(run),
        number_(*plan.as<NumberRows>()),
        passed_(std::move(passed)),
        input_(plan.input(), passed_, run),
        first_rows_(input_.num_morsels() + 1) {
    if (input_.rows_before(0)) {
      for (size_t morsel = 0; morsel < first_rows_.size(); ++morsel)
        first_rows_[morsel] = *input_.rows_before(morsel);
      return;
    }
    run.progress().expect(guess_rows(plan.input()).scanned);
    input_.run(Schedule::kForward, [&](Lane& lane) {
      while (lane.next_morsel()) {
        while (lane.next_batch()) first_rows_[lane.morsel() + 1] += lane.size();
      }
    });
    std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin());
  }

  size_t num_morsels() const override { return input_.num_morsels(); }
  std::optional<size_t> rows_before(size_t morsel) const override { return first_rows_[morsel]; }
  size_t max_rows() const override { return first_rows_.back(); }
  void verify() const override { input_.verify(); }
  std::unique_ptr<Reader> open(size_t /*batch_rows*/) const override {
    return std::make_unique<NumberingReader>(*this);
  }

 private:
  class NumberingReader final : public Reader {
   public:
    explicit NumberingReader(const NumberingSource& source)
        : source_(source), lane_(source.input_, 0) {}

    /// The number comes after the columns that are passed on.
    std::optional<size_t> find_input(const ExprPtr& expr) override {
      if (!expr->is_column()) return std::nullopt;
      const std::vector<ExprPtr>& passed = source_.passed_;
      const auto found = std::ranges::find(passed, expr->column, &Expr::column);
      if (found == passed.end() && expr->column != source_.number_.column->column)
        return std::nullopt;
      return found - passed.begin();
    }
    void start_morsel(size_t morsel) override {
      lane_.start_morsel(morsel);
      batch_ = {source_.first_rows_[morsel], source_.first_rows_[morsel]};
    }
    size_t next_batch() override {
      batch_ = {batch_.end, batch_.end + (lane_.next_batch() ? lane_.size() : 0)};
      const size_t end = source_.first_rows_[lane_.morsel() + 1];
      // Results are written in place by these counts.
      if (batch_.size() == 0 ? batch_.end != end : batch_.end > end)
        fail<SourceError>("the rows changed while they were being read");
      source_.run_.add_figures(source_.plan_, {.rows = batch_.size()});
      return batch_.size();
    }
    Vector read(size_t input, const Selection* chosen) override {
      const auto first = static_cast<int64_t>(source_.number_.first + batch_.begin);
      Vector all = input < source_.passed_.size() ? lane_.output(input)
                                                  : Vector::sequence(first, batch_.size());
      return only_chosen(std::move(all), chosen);
    }

   private:
    const NumberingSource& source_;
    Lane lane_;
    RowRange batch_;
  };

  Plan plan_;
  Run& run_;
  NumberRows number_;
  std::vector<ExprPtr> passed_;
  mutable Pipeline input_;
  std::vector<size_t> first_rows_;
};

/// Whether the rows come from a file, through nothing that holds them.
bool streams_from_file(const Plan& plan) {
  if (const auto* scan = plan.as<Scan>()) return !scan->table->is_in_memory();
  if (plan.as<Concat>() != nullptr) return std::ranges::any_of(plan.inputs(), streams_from_file);
  const bool passes = plan.as<NumberRows>() != nullptr || streams(plan);
  return passes && plan.as<Window>() == nullptr && streams_from_file(plan.input());
}

}  // namespace

std::unique_ptr<Source> numbering_source(const Plan& plan, Run& run) {
  const auto* number = plan.as<NumberRows>();
  if (number == nullptr || !streams_from_file(plan.input())) return nullptr;
  std::vector<ExprPtr> passed = plan.columns();
  std::erase_if(passed, [&](const ExprPtr& one) { return one->column == number->column->column; });
  const size_t bytes = saturated_bytes(guess_rows(plan).given, row_width(plan.columns()));
  if (bytes <= std::min(kMostHeldToNumber, memory_limit() / 4)) return nullptr;
  return std::make_unique<NumberingSource>(plan, std::move(passed), run);
}

}  // namespace kote
