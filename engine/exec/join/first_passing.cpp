#include "exec/join/first_passing.h"

#include <algorithm>

#include "column/gather.h"
#include "column/missing.h"
#include "expr/evaluator.h"
#include "plan/terms.h"

namespace kote {
namespace {

class PairSearch {
 public:
  PairSearch(std::shared_ptr<const Matches> matches, const ExprPtr& match, const ExprPtr& residual,
             Run& run)
      : matches_(std::move(matches)),
        match_(match),
        // What depends on the left row alone is computed once for it.
        test_(residual,
              [&, right = ColumnSet{match->column}](const ExprPtr& part) {
                return part == match || (!part->can_fail && !reads_any(part, right));
              }),
        run_(&run) {}

  std::vector<ExprPtr> left_inputs() const {
    std::vector<ExprPtr> inputs = test_.inputs();
    std::erase(inputs, match_);
    return inputs;
  }

  /// Takes the keys, then the left inputs.
  Vector operator()(Arguments in, const Type& type) const {
    const Vector keys = flatten(in.front());
    Vector found = Vector::allocate(type, keys.size());
    std::fill_n(found.data<int64_t>(), keys.size(), -1);
    std::vector<Seeker> seekers;
    for (uint32_t row = 0; row < keys.size(); ++row) {
      const RowRange range = matches_->range_of(keys.data<int64_t>()[row]);
      if (range.size() != 0)
        seekers.push_back({row, matches_->rows().subspan(range.begin, range.size())});
    }
    while (!seekers.empty()) {
      run_->check_stop();
      try_next(seekers, in.subspan(1), found.data<int64_t>());
    }
    return found;
  }

 private:
  /// A left row, and the right rows that it has yet to try.
  struct Seeker {
    uint32_t row;
    std::span<const uint32_t> untried;
  };

  void try_next(std::vector<Seeker>& seekers, Arguments left, int64_t* found) const {
    const size_t step = (run_->settings().batch_rows / seekers.size()) + 1;
    const Buffer left_rows = Buffer::of<uint32_t>(step * seekers.size());
    const Buffer right_rows = Buffer::of<int64_t>(step * seekers.size());
    size_t size = 0;
    for (const auto& [row, untried] : seekers) {
      for (const uint32_t right_row : untried.first(std::min(step, untried.size()))) {
        left_rows.as<uint32_t>()[size] = row;
        right_rows.as<int64_t>()[size++] = right_row;
      }
    }
    std::vector<Vector> inputs;
    auto next_left = left.begin();
    for (const ExprPtr& input : test_.inputs()) {
      inputs.push_back(input == match_ ? Vector::flat(kInt64Type, size, right_rows)
                                       : gather(*next_left++, std::span<const uint32_t>(
                                                                  left_rows.as<uint32_t>(), size)));
    }
    const Buffer passes = true_flags(flatten(test_(inputs, size)));

    const uint8_t* flags = passes.as();
    size_t num_left = 0;
    for (const auto [row, untried] : seekers) {
      const size_t count = std::min(step, untried.size());
      const size_t first = std::find(flags, flags + count, 1) - flags;
      flags += count;
      if (first < count) {
        found[row] = untried[first];
      } else if (count < untried.size()) {
        seekers[num_left++] = {row, untried.subspan(count)};
      }
    }
    seekers.resize(num_left);
  }

  std::shared_ptr<const Matches> matches_;
  ExprPtr match_;
  Evaluator test_;
  Run* run_;
};

}  // namespace

ExprPtr first_passing(std::shared_ptr<const Matches> matches, const ExprPtr& key,
                      const ExprPtr& match, const ExprPtr& residual, Run& run) {
  const PairSearch search(std::move(matches), match, residual, run);
  std::vector<ExprPtr> arguments = search.left_inputs();
  arguments.insert(arguments.begin(), key);
  return call(std::make_shared<const Function>(
                  Function{.name = "first_passing",
                           .result_type = [](ArgumentTypes) { return kInt64Type; },
                           .kernel = search,
                           .reads_masks = true,
                           .can_fail = residual->can_fail}),
              std::move(arguments));
}

}  // namespace kote
