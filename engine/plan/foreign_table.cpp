#include "plan/foreign_table.h"

#include <algorithm>
#include <map>

#include "column/error.h"
#include "plan/build.h"
#include "plan/memory_table.h"

namespace kote {
namespace {

/// `seen` has the serials of the shared plans that need no second look.
bool has_foreign_table(const Plan& plan, std::set<uint64_t>& seen) {
  if (const auto* shared = plan.as<Shared>())
    return seen.insert(shared->serial).second && has_foreign_table(*shared->source, seen);
  if (const auto* scan = plan.as<Scan>())
    return dynamic_cast<const ForeignTable*>(scan->table.get()) != nullptr;
  return std::ranges::any_of(plan.inputs(),
                             [&](const Plan& input) { return has_foreign_table(input, seen); });
}

bool has_foreign_table(const Plan& plan) {
  std::set<uint64_t> seen;
  return has_foreign_table(plan, seen);
}

/// Carries filters and limits down to the scans, for as long as nothing between them counts rows.
class Asker {
 public:
  explicit Asker(bool reads) : reads_(reads) {}

  Plan ask_all(const Plan& plan) { return ask(plan, columns_of(plan.columns()), {}); }

 private:
  struct Narrowing {
    std::vector<ExprPtr> terms = {};
    std::optional<size_t> limit = {};
  };

  Plan ask(const Plan& plan, const ColumnSet& needed, Narrowing narrowing) {
    if (const auto* scan = plan.as<Scan>()) return ask_table(plan, *scan, needed, narrowing);
    if (const auto* shared = plan.as<Shared>()) return ask_shared(plan, *shared);
    if (const auto* filter = plan.as<Filter>()) {
      narrowing.terms.insert(narrowing.terms.end(), filter->terms.begin(), filter->terms.end());
    } else if (const auto* project = plan.as<Project>()) {
      Rewriter inlined = inline_definitions(*project);
      for (ExprPtr& term : narrowing.terms) term = inlined(term);
    } else {
      narrowing = {};
      const auto* limit = plan.as<Limit>();
      if (limit != nullptr && !limit->from_end && limit->rows_spanned() != kAllRows)
        narrowing.limit = limit->rows_spanned();
    }
    ColumnSet below = plan.needs_from_inputs(needed);
    below.merge(columns_of(plan.exprs()));
    return plan.map_inputs([&](const Plan& input) { return ask(input, below, narrowing); });
  }

  Plan ask_shared(const Plan& plan, Shared shared) {
    std::shared_ptr<const Plan>& source = sources_[shared.serial];
    if (!source) source = std::make_shared<const Plan>(ask_all(*shared.source));
    shared.source = source;
    return plan.with_op(std::move(shared));
  }

  Plan ask_table(const Plan& plan, Scan scan, const ColumnSet& needed,
                 const Narrowing& narrowing) const {
    const auto* table = dynamic_cast<const ForeignTable*>(scan.table.get());
    if (table == nullptr) return plan;
    const bool is_numbered = needed.contains(scan.row_number->column);
    ForeignAnswer answer = table->answer(
        {scan.columns, scan.rows, narrowing.terms, narrowing.limit, is_numbered, reads_});
    if (!answer.is_whole) {
      scan.rows = {0, answer.num_rows};
      if (is_numbered) {
        scan.columns.push_back({scan.row_number, 0});
        scan.row_number = new_column(scan.row_number->name, kInt64Type);
      }
    }
    std::vector<Field> fields;
    for (auto& [column, field] : scan.columns) {
      field = fields.size();
      fields.push_back({column->name, column->type});
    }
    const auto fits = [&](const ArrayPtr& array, const Field& field) {
      return array->type() == field.type && array->size() == answer.num_rows;
    };
    if (reads_ && !std::ranges::equal(answer.arrays, fields, fits))
      fail("the answer of ", table->describe(), " is not what was asked for");
    scan.hints.clear();
    scan.table = array_table(std::move(answer.description), std::move(fields),
                             std::move(answer.arrays), answer.num_rows);
    return plan.with_op(std::move(scan));
  }

  bool reads_;
  std::map<uint64_t, std::shared_ptr<const Plan>> sources_;
};

}  // namespace

std::unique_ptr<ColumnCursor> ForeignTable::open(size_t /*part*/, size_t /*field*/,
                                                 size_t& /*bytes_read*/) const {
  fail(describe(), " was read without being asked");
}

Plan scan_of_unknown_size(TablePtr table) {
  Scan node = *scan(std::move(table)).as<Scan>();
  // A scan with a hint may leave rows out, so that nothing relies on their number.
  node.hints.push_back(literal(Vector::constant<uint8_t>(kBoolType, 1)));
  return Plan(std::move(node));
}

Plan with_foreign_answers(const Plan& optimized, bool reads) {
  return has_foreign_table(optimized) ? Asker(reads).ask_all(optimized) : optimized;
}

}  // namespace kote
