#include "expr/traverse.h"

#include "expr/evaluator.h"

namespace kote {

ColumnSet columns_of(std::span<const ExprPtr> exprs) {
  ColumnSet columns;
  SeenExprs seen;
  walk(exprs, seen, [&](const ExprPtr& expr) {
    if (expr->is_column()) columns.insert(expr->column);
    return true;
  });
  return columns;
}

std::vector<Type> types_of(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

std::string short_name(const ExprPtr& value) {
  if (!value->name.empty()) return value->name;
  return value->calls("cast") ? short_name(value->arguments.front()) : "value";
}

std::vector<ExprPtr> operands_of(std::string_view connective, const ExprPtr& expr) {
  std::vector<ExprPtr> operands;
  walk(expr, [&](const ExprPtr& part) {
    if (!part->calls(connective)) operands.push_back(part);
    return part->calls(connective);
  });
  return operands;
}

namespace {

ExprPtr guard_each_call(const ExprPtr& expr, const ExprPtr& condition) {
  return Rewriter([&](const ExprPtr& node) {
    if (!node->function || !node->function->can_fail) return node;
    std::vector<ExprPtr> arguments = node->arguments;
    const bool reads_masks = node->function->reads_masks;
    for (ExprPtr& argument : std::span(arguments).first(reads_masks ? arguments.size() : 1))
      argument = call("only_if", {argument, condition});
    return with_arguments(node, std::move(arguments));
  })(expr);
}

/// `expr` as one call on its parts that cannot fail. Where all its arguments are masked, it does
/// not.
ExprPtr as_one_call(const ExprPtr& expr) {
  const ExprPtr is_reached = new_column("#reached", kBoolType);
  const Evaluator evaluate(guard_each_call(expr, is_reached),
                           [](const ExprPtr& part) { return !part->can_fail; });
  Rewriter reach = Rewriter::substituting(
      {{is_reached->column, literal(Vector::constant<uint8_t>(kBoolType, 1, 1))}});
  std::vector<ExprPtr> arguments;
  for (const ExprPtr& input : evaluate.inputs()) arguments.push_back(reach(input));
  return call(std::make_shared<const Function>(Function{
                  .name = "in_turn",
                  .result_type = [type = expr->type](ArgumentTypes) { return type; },
                  .kernel = [evaluate](Arguments in,
                                       const Type&) { return evaluate(in, in.front().size()); },
                  .reads_masks = true,
                  .can_fail = true}),
              std::move(arguments));
}

}  // namespace

ExprPtr guarded(const ExprPtr& expr, const ExprPtr& condition) {
  if (!expr->can_fail) return expr;
  // A guard goes to the leaves, so depths add up: a list of terms would be as deep as it is long.
  constexpr size_t kDeep = 128;
  return guard_each_call(expr->depth > kDeep ? as_one_call(expr) : expr, condition);
}

Rewriter Rewriter::substituting(std::unordered_map<ColumnId, ExprPtr> definitions) {
  return Rewriter([definitions = std::move(definitions)](const ExprPtr& expr) {
    const auto found = expr->is_column() ? definitions.find(expr->column) : definitions.end();
    return found == definitions.end() ? expr : found->second;
  });
}

Rewriter Rewriter::replacing(std::unordered_map<ExprPtr, ExprPtr> replacements) {
  Rewriter rewriter(std::identity{});
  rewriter.done_ = std::move(replacements);
  return rewriter;
}

ExprPtr Rewriter::operator()(const ExprPtr& expr) {
  if (const auto found = done_.find(expr); found != done_.end()) return found->second;
  std::vector<ExprPtr> arguments;
  arguments.reserve(expr->arguments.size());
  for (const ExprPtr& argument : expr->arguments) arguments.push_back((*this)(argument));
  return done_[expr] = rewrite_(with_arguments(expr, std::move(arguments)));
}

BoundsEvaluator::BoundsEvaluator(const ExprPtr& expr) {
  std::unordered_map<const Expr*, size_t> added;
  add(expr, added);
}

size_t BoundsEvaluator::add(const ExprPtr& expr, std::unordered_map<const Expr*, size_t>& added) {
  if (const auto found = added.find(expr.get()); found != added.end()) return found->second;
  Step step{.expr = expr, .arguments = {}, .argument_types = {}, .bounds = {}};
  if (expr->is_literal()) step.bounds = Bounds::of_constant(expr->literal);
  if (expr->function && expr->function->bounds) {
    for (const ExprPtr& argument : expr->arguments) {
      step.arguments.push_back(add(argument, added));
      step.argument_types.push_back(argument->type);
    }
  }
  steps_.push_back(std::move(step));
  return added[expr.get()] = steps_.size() - 1;
}

Bounds BoundsEvaluator::operator()(const std::function<Bounds(ColumnId)>& bounds_of_column) {
  for (Step& step : steps_) {
    if (step.expr->is_column()) step.bounds = bounds_of_column(step.expr->column);
    if (step.arguments.empty()) continue;
    scratch_.clear();
    for (const size_t argument : step.arguments) scratch_.push_back(steps_[argument].bounds);
    step.bounds = step.expr->function->bounds(scratch_, step.argument_types, step.expr->type);
  }
  return steps_.back().bounds;
}

}  // namespace kote
