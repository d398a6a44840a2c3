#include "expr/evaluator.h"

#include "column/stopping.h"

namespace kote {

Evaluator::Evaluator(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& is_input) {
  std::unordered_map<const Expr*, size_t> added;
  add(expr, is_input, added);
}

size_t Evaluator::add(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& is_input,
                      std::unordered_map<const Expr*, size_t>& added) {
  if (const auto found = added.find(expr.get()); found != added.end()) return found->second;
  Step step{.expr = expr};
  if (!expr->is_literal() && is_input(expr)) {
    step.input = inputs_.size();
    inputs_.push_back(expr);
  } else {
    for (const ExprPtr& argument : expr->arguments)
      step.arguments.push_back(add(argument, is_input, added));
  }
  steps_.push_back(std::move(step));
  return added[expr.get()] = steps_.size() - 1;
}

Vector Evaluator::operator()(Arguments values, size_t size) const {
  std::vector<Vector> results;
  results.reserve(steps_.size());
  std::vector<Vector> arguments;
  StopCounter counter;
  for (const Step& step : steps_) {
    counter.count(size);
    if (step.input) {
      results.push_back(values[*step.input]);
    } else if (step.expr->is_literal()) {
      results.push_back(step.expr->literal.slice(0, size));
    } else {
      arguments.clear();
      for (const size_t argument : step.arguments) arguments.push_back(results[argument]);
      results.push_back(evaluate(*step.expr, arguments));
    }
  }
  return results.back();
}

}  // namespace kote
