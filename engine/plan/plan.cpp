#include "plan/plan.h"

#include <algorithm>
#include <atomic>

namespace kote {
namespace {

std::optional<size_t> row_count_for(const Operator& op, const std::vector<Plan>& inputs) {
  using Count = std::optional<size_t>;
  const Count before = inputs.empty() ? Count() : inputs.front().row_count();
  const Count zero_stays_zero = before == 0 ? before : Count();
  return std::visit(
      Overloaded{
          [](const Scan& scan) { return scan.hints.empty() ? scan.rows.size() : Count(); },
          [&](const Filter&) { return zero_stays_zero; },
          [&](const Unnest&) { return zero_stays_zero; },
          [&](const Limit& limit) {
            if (limit.count == 0) return Count(0);
            return before ? limit.within(*before).size() : Count();
          },
          [&](const TopK& top) { return before ? std::min(*before, top.count) : Count(); },
          [&](const Aggregate& aggregate) { return aggregate.keys.empty() ? 1 : zero_stays_zero; },
          [&](const Join& join) {
            if (join.kind == JoinKind::kFirst) return before;
            return join.kind == JoinKind::kFull ? Count() : zero_stays_zero;
          },
          [&](const Concat&) {
            Count total = 0;
            for (const Plan& input : inputs)
              total = total && input.row_count() ? *total + *input.row_count() : Count();
            return total;
          },
          [](const Shared& shared) { return shared.source->row_count(); },
          [&](const auto&) { return before; },
      },
      op);
}

uint64_t next_lineage() {
  static std::atomic<uint64_t> next = 0;
  return next++;
}

}  // namespace

Plan::ColumnList Plan::columns_for(const Operator& op, const std::vector<Plan>& inputs) {
  std::vector<ExprPtr> columns;
  const auto add = [&](const auto& items) {
    for (const auto& item : items) columns.push_back(item.column);
  };
  bool passes_through = false;
  std::visit(Overloaded{
                 [&](const Scan& scan) {
                   add(scan.columns);
                   columns.push_back(scan.row_number);
                 },
                 [&](const Project& project) { add(project.definitions); },
                 [&](const Aggregate& aggregate) {
                   add(aggregate.keys);
                   add(aggregate.calls);
                 },
                 [&](const NumberRows& number) {
                   columns = inputs.front().columns();
                   columns.push_back(number.column);
                 },
                 [&](const Window& window) {
                   columns = inputs.front().columns();
                   add(window.calls);
                 },
                 [&](const Fetch& fetch) {
                   columns = inputs.front().columns();
                   add(fetch.columns);
                 },
                 [&](const Unnest& unnest) {
                   columns = inputs.front().columns();
                   add(unnest.lists);
                   columns.push_back(unnest.position);
                 },
                 [&](const Cache& cache) { columns = cache.kept; },
                 [&](const Join& join) {
                   columns = inputs.front().columns();
                   columns.insert(columns.end(), join.right_columns.begin(),
                                  join.right_columns.end());
                 },
                 [&](const Concat& concat) { columns = concat.columns; },
                 [&](const Shared& shared) { columns = shared.source->columns(); },
                 [&](const auto&) { passes_through = true; },
             },
             op);
  if (passes_through) return inputs.front().node_->columns;
  return std::make_shared<const std::vector<ExprPtr>>(std::move(columns));
}

Plan::Plan(Operator op, std::vector<Plan> inputs)
    : Plan(std::move(op), std::move(inputs), next_lineage()) {}

Plan::Plan(Operator op, std::vector<Plan> inputs, uint64_t lineage) {
  const auto* shared = std::get_if<Shared>(&op);
  size_t depth = shared != nullptr ? shared->source->depth() + 1 : 1;
  size_t size = 1;
  for (const Plan& input : inputs) {
    depth = std::max(depth, input.depth() + 1);
    size += input.size();
  }
  ColumnList columns = columns_for(op, inputs);
  const std::optional<size_t> row_count = row_count_for(op, inputs);
  node_ = std::make_shared<const Node>(
      Node{std::move(op), std::move(inputs), std::move(columns), row_count, depth, size, lineage});
}

std::vector<ExprPtr> Plan::exprs() const {
  std::vector<ExprPtr> all;
  const auto collect = [&](const ExprPtr& expr) { all.push_back(expr); };
  std::visit([&](auto copy) { copy.for_each_expr(collect); }, op());
  return all;
}

ColumnSet Plan::needs_from_inputs(const ColumnSet& needed) const {
  if (const auto* cache = as<Cache>()) return columns_of(cache->kept);
  if (as<Project>() != nullptr || as<Aggregate>() != nullptr) {
    return columns_of(keeping(needed).exprs());
  }
  ColumnSet columns = columns_of(as<Window>() != nullptr ? keeping(needed).exprs() : exprs());
  columns.insert(needed.begin(), needed.end());
  if (const auto* number = as<NumberRows>()) columns.erase(number->column->column);
  if (const auto* window = as<Window>()) {
    for (const WindowCall& call : window->calls) columns.erase(call.column->column);
  }
  if (const auto* unnest = as<Unnest>()) {
    for (const Definition& list : unnest->lists) columns.erase(list.column->column);
    columns.erase(unnest->position->column);
  }
  if (const auto* fetch = as<Fetch>()) {
    for (const TableColumn& fetched : fetch->columns) columns.erase(fetched.column->column);
  }
  return columns;
}

Plan Plan::with_inputs(std::vector<Plan> inputs) const {
  const bool is_same =
      std::ranges::equal(inputs, node_->inputs, {}, &Plan::identity, &Plan::identity);
  return is_same ? *this : Plan(op(), std::move(inputs), lineage());
}

Plan Plan::keeping(const ColumnSet& needed) const {
  Node node = *node_;
  const auto drop_unneeded = [&](auto& items) {
    std::erase_if(items, [&](const auto& item) { return !needed.contains(item.column->column); });
  };
  const auto is_unneeded = [&](const ExprPtr& column) { return !needed.contains(column->column); };
  std::visit(Overloaded{
                 [&](Join& join) { std::erase_if(join.right_columns, is_unneeded); },
                 [&](Concat& concat) { std::erase_if(concat.columns, is_unneeded); },
                 [&](Scan& scan) { drop_unneeded(scan.columns); },
                 [&](Project& project) { drop_unneeded(project.definitions); },
                 [&](Aggregate& aggregate) { drop_unneeded(aggregate.calls); },
                 [&](Window& window) { drop_unneeded(window.calls); },
                 [&](Fetch& fetch) { drop_unneeded(fetch.columns); },
                 [](auto&) {},
             },
             node.op);
  std::vector<ExprPtr> kept = columns();
  std::erase_if(kept, is_unneeded);
  node.columns = std::make_shared<const std::vector<ExprPtr>>(std::move(kept));
  return Plan(std::make_shared<const Node>(std::move(node)));
}

Operator rewrite_exprs(Operator op, Rewriter& rewrite) {
  const auto replace = [&](ExprPtr& expr) { expr = rewrite(expr); };
  std::visit([&](auto& each) { each.for_each_expr(replace); }, op);
  return op;
}

Rewriter inline_definitions(const Project& project) {
  std::unordered_map<ColumnId, ExprPtr> values;
  for (const auto& [column, value] : project.definitions) values[column->column] = value;
  return Rewriter::substituting(std::move(values));
}

void check_plan(const Plan& plan) {
  ColumnSet unknown = columns_of(plan.exprs());
  for (const Plan& input : plan.inputs()) {
    check_plan(input);
    for (size_t i = 0; i < input.columns().size() && !unknown.empty(); ++i) {
      unknown.erase(input.columns()[i]->column);
    }
  }
  if (!unknown.empty()) fail("an expression refers to a column that its plan does not have");
}

}  // namespace kote
