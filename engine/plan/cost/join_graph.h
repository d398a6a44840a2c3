#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <vector>

#include "plan/terms.h"

namespace kote {

/// A tree of more tables than this is ordered in pieces.
inline constexpr size_t kMaxRelations = 256;
using Relations = std::bitset<kMaxRelations>;

inline bool is_within(const Relations& part, const Relations& whole) {
  return (part & ~whole).none();
}

/// One way to join a graph. Steps are numbered after the graph's relations, and the last is the
/// root.
struct JoinStep {
  size_t left;
  size_t right;
};
using JoinOrder = std::vector<JoinStep>;

/// A tree of joins, with the filters and projections between them, as tables and the conditions on
/// them. Every table has columns of its own, and all expressions here are over those.
class JoinGraph {
 public:
  struct Relation {
    Plan plan;
    /// Set for the right side of a join other than an inner one. It can only be joined by that, to
    /// any tree that has the `required` relations.
    std::optional<Join> attachment = {};
    Relations required = {};
  };

  /// Values, each of one relation, that must all be equal.
  struct KeyClass {
    struct Member {
      size_t relation;
      ExprPtr value;
    };

    std::vector<Member> members;
    Relations relations = {};
    bool matches_missing = true;
  };

  /// Any other condition.
  struct Predicate {
    ExprPtr term;
    Relations relations;
    /// If set, it is a key of a join whose sides have `left` and `right`.
    std::optional<Equality> equality = {};
    Relations left = {};
    Relations right = {};

    bool is_key_from(const Relations& a, const Relations& b) const {
      return equality && is_within(left, a) && is_within(right, b);
    }
  };

  static bool starts_at(const Plan& plan);
  /// `prepare` is applied to each of the plans that become relations.
  JoinGraph(const Plan& root, std::function<Plan(const Plan&)> prepare);

  const std::vector<Relation>& relations() const { return relations_; }
  const std::vector<KeyClass>& classes() const { return classes_; }
  const std::vector<Predicate>& predicates() const { return predicates_; }
  Relations relations_of(const ExprPtr& expr) const;

  /// A plan with the root's columns.
  Plan assemble(const JoinOrder& order) const;

 private:
  /// What the columns of a node are, over the relations.
  using Scope = std::unordered_map<ColumnId, ExprPtr>;

  Scope add(const Plan& plan, size_t depth);
  Scope add_join(const Plan& plan, size_t depth);
  Scope add_relation(const Plan& plan);
  void add_equality(const Equality& equality);
  Join inner_join(const Relations& left, const Relations& right) const;

  std::function<Plan(const Plan&)> prepare_;
  Rewriter intern_;
  std::vector<Relation> relations_;
  std::unordered_map<ColumnId, size_t> owners_;
  std::vector<KeyClass> classes_;
  std::vector<Predicate> predicates_;
  Project result_;
  size_t num_joins_ = 0;
};

}  // namespace kote
