// Immutable trees of operators over rows in a defined order.
//
// A column keeps its id through every operator that passes it on. An expression over a plan
// therefore holds over any filter, sort or limit of that plan, and moves through them unchanged.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "expr/traverse.h"
#include "plan/operators.h"

namespace kote {

/// How deep a plan or an expression may be, so that walking it cannot overflow a stack.
inline constexpr size_t kMaxDepth = 2000;
/// How large a plan may be, so that walking it is quick.
inline constexpr size_t kMaxPlanSize = 1'000'000;

class Plan {
 public:
  explicit Plan(Operator op, std::vector<Plan> inputs = {});
  /// `op` applied to this plan.
  Plan then(Operator op) const { return Plan(std::move(op), {*this}); }

  const Operator& op() const { return node_->op; }
  template <class Op>
  const Op* as() const {
    return std::get_if<Op>(&node_->op);
  }
  const std::vector<Plan>& inputs() const { return node_->inputs; }
  const Plan& input() const { return node_->inputs.front(); }
  const std::vector<ExprPtr>& columns() const { return *node_->columns; }
  /// Known only where no data need be read.
  std::optional<size_t> row_count() const { return node_->row_count; }
  size_t depth() const { return node_->depth; }
  /// The number of nodes, counting one that is used twice as two, as every pass over the plan does.
  size_t size() const { return node_->size; }
  const void* identity() const { return node_.get(); }
  /// Shared with the nodes that `with_inputs`, `with_op` and `keeping` make from this one.
  uint64_t lineage() const { return node_->lineage; }

  /// The expressions that this node evaluates over its inputs.
  std::vector<ExprPtr> exprs() const;
  /// The columns that this node must get from its inputs in order to give `needed`.
  ColumnSet needs_from_inputs(const ColumnSet& needed) const;

  Plan with_inputs(std::vector<Plan> inputs) const;
  /// The same node over `rewrite(input)` for each of its inputs.
  template <class Rewrite>
  Plan map_inputs(Rewrite&& rewrite) const {
    std::vector<Plan> rewritten;
    for (const Plan& input : inputs()) rewritten.push_back(rewrite(input));
    return with_inputs(std::move(rewritten));
  }
  Plan with_op(Operator op) const { return {std::move(op), inputs(), lineage()}; }
  /// The same node, giving only those of its columns that are in `needed`.
  Plan keeping(const ColumnSet& needed) const;

 private:
  using ColumnList = std::shared_ptr<const std::vector<ExprPtr>>;
  struct Node {
    Operator op;
    std::vector<Plan> inputs;
    ColumnList columns;
    std::optional<size_t> row_count;
    size_t depth;
    size_t size;
    uint64_t lineage;
  };

  Plan(Operator op, std::vector<Plan> inputs, uint64_t lineage);

  explicit Plan(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  static ColumnList columns_for(const Operator& op, const std::vector<Plan>& inputs);

  std::shared_ptr<const Node> node_;
};

/// `op` with each of its expressions rewritten.
Operator rewrite_exprs(Operator op, Rewriter& rewrite);
/// Replaces a projection's columns by their values.
Rewriter inline_definitions(const Project& project);

/// Throws PlanError if a node refers to a column that its input lacks.
void check_plan(const Plan& plan);

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace kote
