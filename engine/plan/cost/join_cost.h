#pragma once

#include "plan/cost/estimator.h"
#include "plan/cost/join_graph.h"

namespace kote {

/// What is known of a set of relations, however they are joined.
struct JoinedSet {
  Relations relations;
  /// Those that share a class of keys with any of them.
  Relations neighbours;
  double rows = 0;
  /// In words a row.
  double width = 0;
  /// Of a lone aggregate: the work to compute it, and how many keys share that work.
  double grouping_work = 0;
  double num_keys = 1;
};

/// Estimates are too rough ever to justify trying all pairs, so such joins are counted first.
struct JoinCost {
  size_t keyless_joins = 0;
  /// In units of one look-up.
  double work = 0;

  auto operator<=>(const JoinCost&) const = default;
  JoinCost operator+(const JoinCost& other) const {
    return {keyless_joins + other.keyless_joins, work + other.work};
  }
};

class CostModel {
 public:
  CostModel(const JoinGraph& graph, Estimator& estimator);

  JoinedSet describe(const Relations& relations) const;
  /// Of one join that gives `rows`, without the costs of its sides. Nothing if it is not allowed.
  std::optional<JoinCost> cost(const JoinedSet& left, const JoinedSet& right, double rows) const;

 private:
  struct Figures {
    double rows = 0;
    double table_rows = 0;
    double rows_grouped = 0;
    double width = 0;
    Relations neighbours = {};
    std::vector<size_t> classes = {};
    /// Of an attachment.
    KeyOverlap overlap = {1, 1};
  };

  Spread spread_of(const ExprPtr& value, Estimator& estimator) const;
  std::optional<size_t> lone_attachment(const Relations& relations) const;

  const JoinGraph& graph_;
  std::vector<Figures> figures_;
  /// The relations, from the largest table down.
  std::vector<size_t> by_size_;
  std::vector<size_t> attachments_;
  std::vector<double> class_domains_;
  std::vector<double> selectivities_;
};

}  // namespace kote
