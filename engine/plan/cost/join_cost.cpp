#include "plan/cost/join_cost.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kote {
namespace {

// Beside a look-up's 1. A row of the right side is stored and indexed; one of the left only passes.
constexpr double kCostToIndex = 3;
constexpr double kCostToStoreWord = 0.5;

constexpr double kCostToGroup = 5;

/// The rows that go into the aggregate that `plan` ends in, or 0.
double rows_grouped(const Plan& plan, Estimator& estimator) {
  if (plan.as<Aggregate>() != nullptr) return estimator.rows(plan.input());
  const bool passes_key_tests = plan.as<Project>() != nullptr || plan.as<Filter>() != nullptr ||
                                plan.as<Sort>() != nullptr || plan.as<Cache>() != nullptr;
  return passes_key_tests ? rows_grouped(plan.input(), estimator) : 0;
}

double cost_to_build(double rows, double width) {
  return rows * (kCostToIndex + (kCostToStoreWord * width));
}

}  // namespace

CostModel::CostModel(const JoinGraph& graph, Estimator& estimator)
    : graph_(graph), by_size_(graph.relations().size()) {
  for (const JoinGraph::Relation& relation : graph.relations()) {
    Figures figures{.rows = estimator.rows(relation.plan)};
    figures.table_rows = figures.rows;
    figures.rows_grouped = rows_grouped(relation.plan, estimator);
    for (const ExprPtr& column : relation.plan.columns())
      figures.width += column->type.is_string() ? 3 : 1;
    if (relation.attachment) {
      std::vector<Spread> left;
      for (const ExprPtr& key : relation.attachment->left_keys)
        left.push_back(spread_of(key, estimator));
      figures.overlap = estimator.overlap(*relation.attachment, left, relation.plan);
      attachments_.push_back(figures_.size());
    }
    figures_.push_back(std::move(figures));
  }
  for (const JoinGraph::KeyClass& keys : graph.classes()) {
    double domain = HUGE_VAL;
    for (const auto& [relation, value] : keys.members) {
      const Spread spread = estimator.spread(graph.relations()[relation].plan, value);
      Figures& figures = figures_[relation];
      domain = std::min(domain, spread.distinct);
      figures.table_rows = std::max(figures.table_rows, spread.table_rows);
      figures.neighbours |= keys.relations;
      if (figures.classes.empty() || figures.classes.back() != class_domains_.size())
        figures.classes.push_back(class_domains_.size());
    }
    class_domains_.push_back(domain);
  }
  for (const JoinGraph::Predicate& each : graph.predicates()) {
    selectivities_.push_back(each.equality
                                 ? 1 / std::min(spread_of(each.equality->left, estimator).distinct,
                                                spread_of(each.equality->right, estimator).distinct)
                                 : guess_selectivity(each.term));
  }
  std::iota(by_size_.begin(), by_size_.end(), 0);
  std::ranges::stable_sort(by_size_, std::greater(),
                           [&](size_t relation) { return figures_[relation].table_rows; });
}

Spread CostModel::spread_of(const ExprPtr& value, Estimator& estimator) const {
  const Relations relations = graph_.relations_of(value);
  double most = 1;
  for (size_t i = 0; i < graph_.relations().size(); ++i) {
    if (!relations[i]) continue;
    if (relations.count() == 1) return estimator.spread(graph_.relations()[i].plan, value);
    most = std::max(most, estimator.rows(graph_.relations()[i].plan));
  }
  return {most, most};
}

JoinedSet CostModel::describe(const Relations& relations) const {
  JoinedSet set{.relations = relations, .neighbours = {}, .rows = 1};
  // Each table is joined to the larger ones before it. The keys that it shares with any one of them
  // cannot have more combinations than it has rows.
  constexpr size_t kNone = SIZE_MAX;
  std::vector<size_t> first_holders(class_domains_.size(), kNone);
  std::vector<double> domains(figures_.size(), 1);
  for (const size_t relation : by_size_) {
    if (!relations[relation]) continue;
    const Figures& figures = figures_[relation];
    const std::optional<Join>& attachment = graph_.relations()[relation].attachment;
    set.rows *= attachment && relations.count() > 1 ? figures.overlap.growth : figures.rows;
    set.width += attachment && attachment->only_filters() ? 0 : figures.width;
    set.neighbours |= figures.neighbours;
    if (figures.rows_grouped != 0 && relations.count() == 1) {
      set.grouping_work = kCostToGroup * figures.rows_grouped;
      for (const size_t keys : figures.classes)
        set.num_keys = std::max(set.num_keys, class_domains_[keys]);
    }
    for (const size_t keys : figures.classes) {
      if (first_holders[keys] != kNone) domains[first_holders[keys]] *= class_domains_[keys];
    }
    for (const size_t keys : figures.classes) {
      if (first_holders[keys] == kNone) {
        first_holders[keys] = relation;
      } else {
        set.rows /= std::min(std::exchange(domains[first_holders[keys]], 1), figures.table_rows);
      }
    }
    set.rows = std::min(set.rows, 1e200);
  }
  for (size_t i = 0; i < selectivities_.size(); ++i) {
    if (is_within(graph_.predicates()[i].relations, relations)) set.rows *= selectivities_[i];
  }
  set.rows = std::max(set.rows, 1.0);
  return set;
}

std::optional<size_t> CostModel::lone_attachment(const Relations& relations) const {
  for (const size_t relation : attachments_) {
    if (relations[relation]) return relations.count() == 1 ? std::optional(relation) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<JoinCost> CostModel::cost(const JoinedSet& left, const JoinedSet& right,
                                        double rows) const {
  if (lone_attachment(left.relations)) return std::nullopt;
  if (const std::optional<size_t> index = lone_attachment(right.relations)) {
    const JoinGraph::Relation& relation = graph_.relations()[*index];
    if (!is_within(relation.required, left.relations)) return std::nullopt;
    const Figures& figures = figures_[*index];
    const double pairs = left.rows * figures.rows / figures.overlap.domain;
    const bool tries_pairs = relation.attachment && relation.attachment->residual;
    // Few left rows narrow the right side before it is stored.
    const double built = cost_to_build(std::min(figures.rows, pairs), figures.width);
    return JoinCost{0, left.grouping_work + left.rows + built + rows + (tries_pairs ? pairs : 0)};
  }
  const auto is_key = [&](const JoinGraph::Predicate& each) {
    return each.is_key_from(left.relations, right.relations) ||
           each.is_key_from(right.relations, left.relations);
  };
  const bool has_key =
      (left.neighbours & right.relations).any() || std::ranges::any_of(graph_.predicates(), is_key);
  const double probes = has_key ? left.rows : left.rows * right.rows;
  // An aggregate on the left is computed only for the keys that the right side has.
  const double share = has_key ? std::min(right.rows / left.num_keys, 1.0) : 1;
  const double grouping = (share * left.grouping_work) + right.grouping_work;
  return JoinCost{has_key ? 0U : 1U,
                  probes + grouping + cost_to_build(right.rows, right.width) + rows};
}

}  // namespace kote
