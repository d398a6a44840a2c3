#include "plan/explain.h"

#include "expr/print.h"

namespace kote {
namespace {

class OperatorPrinter {
 public:
  explicit OperatorPrinter(ExprPrinter& printer) : printer_(printer) {}

  std::string operator()(const Scan& scan) const {
    std::string text = join_text("Scan ", scan.table->describe());
    if (!scan.columns.empty()) text += join_text(" [", names(scan.columns), ']');
    if (scan.rows.size() == scan.table->num_rows()) {
      text += join_text(", ", scan.rows.size(), " rows");
    } else {
      text += join_text(", rows ", scan.rows.begin, " to ", scan.rows.end);
    }
    return scan.hints.empty() ? text : text + ", skipping by statistics";
  }
  std::string operator()(const Filter& filter) const {
    return "Filter " + listed(filter.terms, [&](auto& term) { return printer_.print(term); }, "; ");
  }
  std::string operator()(const Project& project) const {
    return project.definitions.empty() ? "Count rows"
                                       : "Project " + definitions(project.definitions);
  }
  std::string operator()(const Limit& limit) const {
    return join_text("Limit ", limit.from_end ? "last " : "",
                     limit.count == kAllRows ? "all" : std::to_string(limit.count),
                     limit.offset == 0 ? "" : join_text(", skipping ", limit.offset));
  }
  std::string operator()(const Sort& sort) const { return "Sort by " + keys(sort.keys); }
  std::string operator()(const TopK& top) const {
    return join_text("TopK ", top.from_end ? "last " : "", top.count, " by ", keys(top.keys));
  }
  std::string operator()(const Aggregate& aggregate) const {
    const std::string calls = listed(aggregate.calls, [&](const AggregateCall& call) {
      const std::string arguments =
          listed(call.arguments, [&](auto& e) { return printer_.print(e); });
      return join_text(call.column->name, " = ", call.function, '(', arguments, ')');
    });
    if (aggregate.keys.empty()) return "Reduce " + calls;
    return join_text("Aggregate ", calls, calls.empty() ? "by " : " by ",
                     definitions(aggregate.keys),
                     aggregate.keep_order ? ", in order of appearance" : "");
  }
  std::string operator()(const NumberRows& number) const {
    return join_text("NumberRows ", number.column->name, " from ", number.first);
  }
  std::string operator()(const Window& window) const {
    const auto print = [&](const ExprPtr& expr) { return printer_.print(expr); };
    const std::string calls = listed(window.calls, [&](const WindowCall& call) {
      return join_text(call.column->name, " = ", call.function, '(', listed(call.arguments, print),
                       ')');
    });
    return join_text("Window ", calls, window.keys.empty() ? "" : " by ",
                     listed(window.keys, print));
  }
  std::string operator()(const Fetch& fetch) const {
    return join_text("Fetch ", fetch.table->describe(), " [", names(fetch.columns), ']');
  }
  std::string operator()(const Cache& /*cache*/) const { return "Cache"; }
  std::string operator()(const Concat& /*concat*/) const { return "Concat"; }
  std::string operator()(const Unnest& unnest) const {
    return "Unnest " + definitions(unnest.lists);
  }
  std::string operator()(const Shared& /*shared*/) const { return "Shared"; }
  std::string operator()(const Join& join) const {
    std::string text = join_text(
        "Join ", join.as_of ? "as of" : kJoinKindNames.at(static_cast<size_t>(join.kind)));
    for (size_t i = 0; i < join.left_keys.size(); ++i) {
      const bool is_nearest = join.as_of && i + 1 == join.left_keys.size();
      text += join_text(i == 0 ? " on " : ", ", printer_.print(join.left_keys[i]),
                        is_nearest ? " ~ " : " = ");
      text += printer_.print(join.right_keys[i]);
    }
    if (join.residual) text += " where " + printer_.print(join.residual);
    return join.starts_left ? text + ", left side first" : text;
  }

 private:
  static std::string names(const std::vector<TableColumn>& columns) {
    return listed(columns, [](const TableColumn& each) { return each.column->name; });
  }
  std::string definitions(const std::vector<Definition>& all) const {
    return listed(all, [&](const Definition& each) {
      const std::string value = printer_.print(each.value);
      return each.value->name == each.column->name ? value : each.column->name + " = " + value;
    });
  }
  std::string keys(const std::vector<SortKey>& all) const {
    return listed(all, [&](const SortKey& key) {
      return join_text(printer_.print(key.value), key.order.descending ? " descending" : "",
                       key.order.missing_first ? " missing first" : "");
    });
  }

  ExprPrinter& printer_;
};

/// A shared plan is visited below its first use only.
void for_each_node(const Plan& root, const std::function<void(const Plan&, size_t)>& visit) {
  std::unordered_set<uint64_t> seen;
  const std::function<void(const Plan&, size_t)> walk = [&](const Plan& plan, size_t level) {
    visit(plan, level);
    for (const Plan& input : plan.inputs()) walk(input, level + 1);
    const auto* shared = plan.as<Shared>();
    if (shared != nullptr && seen.insert(shared->serial).second) walk(*shared->source, level + 1);
  };
  walk(root, 0);
}

}  // namespace

std::string explain(const Plan& plan, const std::function<std::string(const Plan&)>& remark) {
  ExprPrinter printer;
  for_each_node(plan, [&](const Plan& node, size_t) {
    for (const ExprPtr& expr : node.exprs()) printer.announce(expr);
  });
  std::vector<std::string> lines;
  for_each_node(plan, [&](const Plan& node, size_t level) {
    lines.push_back(std::string(2 * level, ' ') + std::visit(OperatorPrinter(printer), node.op()) +
                    (remark ? remark(node) : ""));
  });
  for (const std::string& definition : printer.definitions()) lines.push_back("with " + definition);
  return listed(lines, std::identity(), "\n");
}

}  // namespace kote
