#include "plan/cost/join_search.h"

#include <bit>
#include <map>

#include "plan/cost/join_cost.h"

namespace kote {
namespace {

/// The search takes 3 to the power of this many steps.
constexpr size_t kMaxRelationsToSearch = 10;

struct BestJoin {
  JoinedSet set = {};
  std::optional<JoinCost> cost = {};
  size_t left = 0;
};

size_t add_steps(const std::vector<BestJoin>& best, size_t set, size_t count, JoinOrder& order) {
  if (std::has_single_bit(set)) return std::countr_zero(set);
  const size_t left = add_steps(best, best[set].left, count, order);
  const size_t right = add_steps(best, set ^ best[set].left, count, order);
  order.push_back({left, right});
  return count + order.size() - 1;
}

/// Dynamic programming over the subsets, each of which comes after all of its own.
JoinOrder search_all(const CostModel& model, size_t count) {
  std::vector<BestJoin> best(size_t{1} << count);
  for (size_t set = 1; set < best.size(); ++set) {
    BestJoin& whole = best[set];
    whole.set = model.describe(Relations(set));
    if (std::has_single_bit(set)) whole.cost = JoinCost();
    // Ascending, so that ties keep the query's own order.
    for (size_t part = set & -set; part != set; part = (part - set) & set) {
      const BestJoin& left = best[part];
      const BestJoin& right = best[set ^ part];
      if (!left.cost || !right.cost) continue;
      const JoinCost below = *left.cost + *right.cost;
      if (whole.cost && *whole.cost <= below) continue;
      const std::optional<JoinCost> own = model.cost(left.set, right.set, whole.set.rows);
      if (!own || (whole.cost && *whole.cost <= below + *own)) continue;
      whole.cost = below + *own;
      whole.left = part;
    }
  }
  JoinOrder order;
  add_steps(best, best.size() - 1, count, order);
  return order;
}

/// Joins, again and again, the two trees whose join has keys and gives the fewest rows.
class GreedySearch {
 public:
  GreedySearch(const CostModel& model, size_t count) : model_(model) {
    for (size_t relation = 0; relation < count; ++relation)
      add_tree(model.describe(Relations().set(relation)));
  }

  JoinOrder run() {
    JoinOrder order;
    while (!candidates_.empty()) {
      const JoinStep step = candidates_.extract(candidates_.begin()).mapped();
      if (is_joined_[step.left] || is_joined_[step.right]) continue;
      is_joined_[step.left] = is_joined_[step.right] = true;
      order.push_back(step);
      add_tree(model_.describe(trees_[step.left].relations | trees_[step.right].relations));
    }
    return order;
  }

 private:
  void add_tree(const JoinedSet& tree) {
    trees_.push_back(tree);
    is_joined_.push_back(false);
    for (size_t other = 0; other + 1 < trees_.size(); ++other) {
      if (!is_joined_[other]) add_candidate({other, trees_.size() - 1});
    }
  }

  void add_candidate(JoinStep step) {
    std::optional<JoinCost> cost = model_.cost(trees_[step.left], trees_[step.right], 0);
    const std::optional<JoinCost> swapped = model_.cost(trees_[step.right], trees_[step.left], 0);
    if (swapped && (!cost || *swapped < *cost)) {
      cost = swapped;
      std::swap(step.left, step.right);
    }
    if (!cost) return;
    const JoinedSet& left = trees_[step.left];
    const JoinedSet& right = trees_[step.right];
    const double rows = cost->keyless_joins != 0
                            ? left.rows * right.rows
                            : model_.describe(left.relations | right.relations).rows;
    candidates_.emplace(JoinCost{cost->keyless_joins, rows}, step);
  }

  const CostModel& model_;
  std::vector<JoinedSet> trees_;
  std::vector<bool> is_joined_;
  std::multimap<JoinCost, JoinStep> candidates_;
};

}  // namespace

JoinOrder cheapest_order(const JoinGraph& graph, Estimator& estimator) {
  const size_t count = graph.relations().size();
  const bool has_one_order = count == 2 && graph.relations().back().attachment;
  if (has_one_order) return {{0, 1}};
  const CostModel model(graph, estimator);
  return count <= kMaxRelationsToSearch ? search_all(model, count)
                                        : GreedySearch(model, count).run();
}

}  // namespace kote
