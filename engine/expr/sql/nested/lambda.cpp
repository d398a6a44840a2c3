#include "expr/sql/nested/lambda.h"

#include <numeric>

#include "column/gather.h"
#include "column/stopping.h"
#include "expr/sql/packed_nested.h"
#include "expr/traverse.h"

namespace kote::sql {
namespace {

/// A lambda's body as steps over slots: the element, its position, then captures and results.
class LambdaProgram {
 public:
  explicit LambdaProgram(const Lambda& lambda)
      : slots_{{lambda.element.get(), 0}, {lambda.position.get(), 1}},
        varies_{{lambda.element.get(), true}, {lambda.position.get(), true}} {
    result_ = add(lambda.body);
  }

  /// The largest parts of the body that are the same for all of a row's elements.
  const std::vector<ExprPtr>& captures() const { return captures_; }

  Vector run(const Vector& lists, const SqlType& type, Arguments captured) const {
    const auto [offsets, elements] = unpack_lists(lists, type);
    const std::span<const int64_t> bounds(offsets.as<int64_t>(), lists.size() + 1);
    const SqlType list{Family::kList};
    if (elements.size() == 0)
      return pack_lists(bounds, elements, list, flatten(lists).mask_buffer());
    const Vector rows = Vector::allocate(kInt64Type, elements.size());
    const Vector positions = Vector::allocate(kInt64Type, elements.size());
    for (int64_t row = 0; row + 1 < std::ssize(bounds); ++row) {
      std::fill(rows.data<int64_t>() + bounds[row], rows.data<int64_t>() + bounds[row + 1], row);
      std::iota(positions.data<int64_t>() + bounds[row],
                positions.data<int64_t>() + bounds[row + 1], 1);
    }
    std::vector<Vector> values{elements, positions};
    const Vector* next_capture = captured.data();
    for (const Step& step : steps_) {
      check_current_run();
      std::vector<Vector> arguments;
      arguments.reserve(step.arguments.size());
      for (const size_t slot : step.arguments) arguments.push_back(values[slot]);
      values.push_back(step.expr ? evaluate(*step.expr, arguments)
                                 : gather(*next_capture++, std::span<const int64_t>(
                                                               rows.data<int64_t>(), rows.size())));
    }
    return pack_lists(bounds, values[result_], list, flatten(lists).mask_buffer());
  }

 private:
  struct Step {
    /// Null for a capture.
    ExprPtr expr;
    std::vector<size_t> arguments = {};
  };

  bool varies(const ExprPtr& expr) {
    if (const auto found = varies_.find(expr.get()); found != varies_.end()) return found->second;
    const bool any =
        std::ranges::any_of(expr->arguments, [&](const ExprPtr& each) { return varies(each); });
    return varies_[expr.get()] = any;
  }

  size_t add(const ExprPtr& expr) {
    if (const auto found = slots_.find(expr.get()); found != slots_.end()) return found->second;
    Step step{varies(expr) ? expr : nullptr};
    if (step.expr) {
      for (const ExprPtr& argument : expr->arguments) step.arguments.push_back(add(argument));
    } else {
      captures_.push_back(expr);
    }
    steps_.push_back(std::move(step));
    return slots_[expr.get()] = steps_.size() + 1;
  }

  std::unordered_map<const Expr*, size_t> slots_;
  std::unordered_map<const Expr*, bool> varies_;
  std::vector<Step> steps_;
  std::vector<ExprPtr> captures_;
  size_t result_ = 0;
};

}  // namespace

ExprPtr transform_list(const ExprPtr& list, const SqlType& type, const Lambda& lambda) {
  const auto program = std::make_shared<const LambdaProgram>(lambda);
  std::vector<ExprPtr> arguments{list};
  const ExprPtr has_elements = call("ne", {list, literal(Vector::constant_text(""))});
  for (const ExprPtr& capture : program->captures()) {
    arguments.push_back(guarded(capture, has_elements));
  }
  // It reads masks because a capture that is NULL need not make the list so.
  return call(std::make_shared<const Function>(Function{
                  .name = "list_transform",
                  .result_type = [](ArgumentTypes) { return kBytesType; },
                  .kernel = [program, type](
                                Arguments in,
                                const Type&) { return program->run(in[0], type, in.subspan(1)); },
                  .reads_masks = true,
                  .can_fail = lambda.body->can_fail,
              }),
              std::move(arguments));
}

}  // namespace kote::sql
