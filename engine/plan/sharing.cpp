#include "plan/sharing.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "plan/rules/rules.h"

namespace kote {
namespace {

bool has_shared(const Plan& plan) {
  return plan.as<Shared>() != nullptr || std::ranges::any_of(plan.inputs(), has_shared);
}

bool only_scans(const Plan& plan) {
  if (plan.as<Project>() != nullptr || plan.as<NumberRows>() != nullptr)
    return only_scans(plan.input());
  return plan.as<Scan>() != nullptr;
}

class SharingResolver {
 public:
  Plan operator()(const Plan& root, const std::function<Plan(const Plan&)>& optimize) {
    const Plan pruned = count_uses(prune_columns(root));
    // A plan is newer than those that it uses, so all its uses are counted when its turn comes.
    for (auto& [serial, source] : sources_) {
      Project narrow;
      for (const ExprPtr& column : source.plan.columns()) {
        if (source.needed.erase(column->column) != 0)
          narrow.definitions.push_back({column, column});
      }
      if (only_scans(source.plan)) continue;
      source.plan = count_uses(prune_columns(source.plan.then(std::move(narrow))));
      if (source.uses > 1) source.result = std::make_shared<SharedResult>();
    }
    for (auto next = sources_.rbegin(); next != sources_.rend(); ++next) {
      Source& source = next->second;
      source.plan = resolved(source.plan);
      if (source.result) source.plan = optimize(source.plan);
    }
    return resolved(pruned);
  }

 private:
  struct Source {
    Plan plan;
    size_t uses = 0;
    ColumnSet needed = {};
    std::shared_ptr<SharedResult> result = {};
  };

  Plan count_uses(const Plan& plan) {
    if (const auto* node = plan.as<Shared>()) {
      Source& source = sources_.try_emplace(node->serial, Source{*node->source}).first->second;
      ++source.uses;
      source.needed.merge(columns_of(plan.columns()));
    }
    for (const Plan& input : plan.inputs()) count_uses(input);
    return plan;
  }

  Plan resolved(const Plan& plan) const {
    if (const auto* node = plan.as<Shared>()) {
      const Source& source = sources_.at(node->serial);
      if (!source.result) return source.plan;
      return Plan(Shared{std::make_shared<const Plan>(source.plan), node->serial, source.result});
    }
    return plan.map_inputs([&](const Plan& input) { return resolved(input); });
  }

  /// The newest first.
  std::map<uint64_t, Source, std::greater<>> sources_;
};

}  // namespace

Plan shared(const Plan& plan) {
  static std::atomic<uint64_t> next_serial = 0;
  return Plan(Shared{std::make_shared<const Plan>(plan), next_serial++});
}

Plan resolve_sharing(const Plan& root, const std::function<Plan(const Plan&)>& optimize) {
  return has_shared(root) ? SharingResolver()(root, optimize) : root;
}

}  // namespace kote
