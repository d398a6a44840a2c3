#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "expr/expr.h"

namespace kote {

/// Works out one expression from the values of some of its parts, outside any pipeline. Safe for
/// concurrent use.
class Evaluator {
 public:
  /// The inputs are the outermost parts for which `is_input` is true. It must be for every column.
  Evaluator(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& is_input);

  const std::vector<ExprPtr>& inputs() const { return inputs_; }
  /// `values` has a vector of `size` rows for each input.
  Vector operator()(Arguments values, size_t size) const;

 private:
  struct Step {
    ExprPtr expr;
    std::optional<size_t> input = {};
    std::vector<size_t> arguments = {};
  };

  size_t add(const ExprPtr& expr, const std::function<bool(const ExprPtr&)>& is_input,
             std::unordered_map<const Expr*, size_t>& added);

  std::vector<ExprPtr> inputs_;
  std::vector<Step> steps_;
};

}  // namespace kote
