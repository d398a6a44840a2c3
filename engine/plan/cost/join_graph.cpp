#include "plan/cost/join_graph.h"

#include <algorithm>

#include "expr/interning.h"

namespace kote {
namespace {

/// Inlining adds up the depths of expressions.
constexpr size_t kMaxInlinedDepth = kMaxDepth / 4;

bool can_any_fail(const Plan& plan) { return std::ranges::any_of(plan.exprs(), &Expr::can_fail); }

/// The members that a join must compare for `side`. Those of several relations are equal already.
std::vector<ExprPtr> members_to_compare(const JoinGraph::KeyClass& keys, const Relations& side) {
  std::vector<ExprPtr> values;
  for (const auto& [relation, value] : keys.members) {
    if (side[relation]) values.push_back(value);
  }
  if ((keys.relations & side).count() > 1) values.resize(1);
  return values;
}

}  // namespace

bool JoinGraph::starts_at(const Plan& plan) {
  if (const auto* join = plan.as<Join>()) {
    return join->any_order && !join->as_of && join->kind != JoinKind::kFull &&
           (join->kind != JoinKind::kInner || !join->residual || !join->residual->can_fail);
  }
  // What can fail stays above the joins that shield it.
  return (plan.as<Filter>() != nullptr || plan.as<Project>() != nullptr) &&
         starts_at(plan.input()) && !can_any_fail(plan);
}

JoinGraph::JoinGraph(const Plan& root, std::function<Plan(const Plan&)> prepare)
    : prepare_(std::move(prepare)), intern_(interning()) {
  const Scope scope = add(root, 0);
  for (const ExprPtr& column : root.columns())
    result_.definitions.push_back({column, scope.at(column->column)});
}

Relations JoinGraph::relations_of(const ExprPtr& expr) const {
  Relations relations;
  for (const ColumnId column : columns_of(expr)) relations.set(owners_.at(column));
  return relations;
}

JoinGraph::Scope JoinGraph::add(const Plan& plan, size_t depth) {
  if (!starts_at(plan) || num_joins_ + 1 == kMaxRelations) return add_relation(plan);
  if (plan.as<Join>() != nullptr) return add_join(plan, depth);
  if (const auto* filter = plan.as<Filter>()) {
    Scope scope = add(plan.input(), depth);
    Rewriter resolve = Rewriter::substituting(scope);
    for (const ExprPtr& term : terms_of(filter->terms))
      predicates_.push_back({resolve(term), relations_of(resolve(term))});
    return scope;
  }
  size_t deepest = 0;
  for (const ExprPtr& value : plan.exprs()) deepest = std::max(deepest, value->depth);
  if (depth > kMaxInlinedDepth) return add_relation(plan);
  Rewriter resolve = Rewriter::substituting(add(plan.input(), depth + deepest));
  Scope scope;
  for (const auto& [column, value] : plan.as<Project>()->definitions)
    scope[column->column] = resolve(value);
  return scope;
}

JoinGraph::Scope JoinGraph::add_join(const Plan& plan, size_t depth) {
  ++num_joins_;
  const bool is_inner = plan.as<Join>()->kind == JoinKind::kInner;
  const size_t first_left = relations_.size();
  Scope scope = add(plan.input(), depth);
  const size_t first_right = relations_.size();
  scope.merge(is_inner ? add(plan.inputs().back(), depth) : add_relation(plan.inputs().back()));
  Rewriter resolve(
      [&](const ExprPtr& part) { return part->is_column() ? scope.at(part->column) : part; });
  Join join = std::get<Join>(rewrite_exprs(plan.op(), resolve));
  if (is_inner) {
    for (size_t i = 0; i < join.left_keys.size(); ++i)
      add_equality({intern_(join.left_keys[i]), intern_(join.right_keys[i]), join.matches_missing});
    for (const ExprPtr& term : terms_of(join.residual))
      predicates_.push_back({term, relations_of(term)});
    return scope;
  }
  Relation& relation = relations_.back();
  for (const ExprPtr& key : join.left_keys) relation.required |= relations_of(key);
  if (join.residual) relation.required |= relations_of(join.residual);
  for (size_t i = first_left; i < first_right && can_any_fail(plan); ++i) relation.required.set(i);
  relation.required.reset(first_right);
  join.right_columns = join.only_filters() ? std::vector<ExprPtr>() : relation.plan.columns();
  relation.attachment = std::move(join);
  return scope;
}

JoinGraph::Scope JoinGraph::add_relation(const Plan& plan) {
  // Columns that a projection gives the same value become one, so that keys are seen to be equal.
  Rewriter define =
      inline_definitions(plan.as<Project>() != nullptr ? *plan.as<Project>() : Project());
  std::unordered_map<ExprPtr, ExprPtr> by_value;
  Project renaming;
  Scope scope;
  for (const ExprPtr& column : plan.columns()) {
    ExprPtr& own = by_value[intern_(define(column))];
    if (!own) {
      own = new_column(column->name, column->type);
      renaming.definitions.push_back({own, column});
      owners_[own->column] = relations_.size();
    }
    scope[column->column] = own;
  }
  relations_.push_back({prepare_(plan).then(std::move(renaming))});
  return scope;
}

void JoinGraph::add_equality(const Equality& equality) {
  const Relations left = relations_of(equality.left);
  const Relations right = relations_of(equality.right);
  const auto only_table = [&](const Relations& relations) -> std::optional<size_t> {
    for (size_t i = 0; i < relations_.size() && relations.count() == 1; ++i) {
      if (relations[i] && !relations_[i].attachment) return i;
    }
    return std::nullopt;
  };
  const std::optional<size_t> left_table = only_table(left);
  const std::optional<size_t> right_table = only_table(right);
  if (!left_table || !right_table) {
    const bool can_be_key = left.any() && right.any();
    predicates_.push_back({equality.as_term(), left | right,
                           can_be_key ? std::optional(equality) : std::nullopt, left, right});
    return;
  }
  KeyClass merged{.members = {}, .matches_missing = equality.matches_missing};
  for (const KeyClass::Member& member : {KeyClass::Member{*left_table, equality.left},
                                         KeyClass::Member{*right_table, equality.right}}) {
    const auto has_member = [&](const KeyClass& keys) {
      return std::ranges::count(keys.members, member.value, &KeyClass::Member::value) != 0;
    };
    merged.relations.set(member.relation);
    if (const auto found = std::ranges::find_if(classes_, has_member); found != classes_.end()) {
      merged.members.insert(merged.members.end(), found->members.begin(), found->members.end());
      merged.relations |= found->relations;
      merged.matches_missing &= found->matches_missing;
      classes_.erase(found);
    } else if (!has_member(merged)) {
      merged.members.push_back(member);
    }
  }
  classes_.push_back(std::move(merged));
}

Join JoinGraph::inner_join(const Relations& left, const Relations& right) const {
  Join join{.any_order = true};
  for (const KeyClass& keys : classes_) {
    if ((keys.relations & left).none() || (keys.relations & right).none()) continue;
    const std::vector<ExprPtr> lefts = members_to_compare(keys, left);
    const std::vector<ExprPtr> rights = members_to_compare(keys, right);
    for (const ExprPtr& value : lefts) add_key(join, {value, rights.front(), keys.matches_missing});
    for (const ExprPtr& value : std::span(rights).subspan(1))
      add_key(join, {lefts.front(), value, keys.matches_missing});
  }
  for (const Predicate& each : predicates_) {
    if (!each.equality) continue;
    const auto& [first, second, matches_missing] = *each.equality;
    if (each.is_key_from(left, right)) add_key(join, {first, second, matches_missing});
    if (each.is_key_from(right, left)) add_key(join, {second, first, matches_missing});
  }
  return join;
}

Plan JoinGraph::assemble(const JoinOrder& order) const {
  std::vector<Plan> plans;
  std::vector<Relations> covered;
  std::vector<bool> is_applied(predicates_.size());
  const auto finish = [&](const Plan& plan, const Relations& relations, bool takes_terms) {
    Terms terms;
    for (size_t i = 0; i < predicates_.size() && takes_terms; ++i) {
      if (is_applied[i] || !is_within(predicates_[i].relations, relations)) continue;
      is_applied[i] = true;
      terms.push_back(predicates_[i].term);
    }
    plans.push_back(filtered(plan, std::move(terms)));
    covered.push_back(relations);
  };
  for (const Relation& relation : relations_)
    finish(relation.plan, Relations().set(plans.size()), !relation.attachment);
  for (const auto& [left, right] : order) {
    std::optional<Join> join =
        right < relations_.size() ? relations_[right].attachment : std::nullopt;
    if (!join) {
      join = inner_join(covered[left], covered[right]);
      join->right_columns = plans[right].columns();
      for (size_t i = 0; i < predicates_.size(); ++i) {
        if (predicates_[i].is_key_from(covered[left], covered[right]) ||
            predicates_[i].is_key_from(covered[right], covered[left])) {
          is_applied[i] = true;
        }
      }
    }
    finish(Plan(std::move(*join), {plans[left], plans[right]}), covered[left] | covered[right],
           true);
  }
  return plans.back().then(result_);
}

}  // namespace kote
