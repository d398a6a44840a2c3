#include "exec/kept/kept.h"

#include <algorithm>

#include "column/memory_budget.h"
#include "exec/kept/whole_column.h"
#include "plan/build.h"
#include "plan/rules/rules.h"

namespace kote {
namespace {

/// While there is no mark, runs need not look for one.
std::atomic<size_t> num_marks = 0;

class KeptValues final : public Evictable {
 public:
  explicit KeptValues(Keeping rule) : keeping(rule) { ++num_marks; }
  KeptValues(const KeptValues&) = delete;
  KeptValues& operator=(const KeptValues&) = delete;
  ~KeptValues() override { --num_marks; }

  /// A lookup by the scan's row number, or null.
  ExprPtr find() const {
    const std::scoped_lock lock(mutex_);
    return lookup_;
  }
  void replace(ExprPtr lookup) {
    const std::scoped_lock lock(mutex_);
    lookup_.swap(lookup);
  }
  void evict() override {
    replace(nullptr);
    rows_computed = 0;
  }

  const Keeping keeping;
  /// Work on a dictionary counts its entries.
  std::atomic<size_t> rows_computed = 0;

 private:
  mutable std::mutex mutex_;
  ExprPtr lookup_;
};

/// The kernel of a mark.
struct CountingRows {
  Vector operator()(Arguments in, const Type& /*result*/) const {
    values->rows_computed += in[0].size();
    return in[0];
  }

  std::shared_ptr<KeptValues> values;
};

std::shared_ptr<KeptValues> mark_of(const Expr& expr) {
  const auto* kernel = expr.function ? expr.function->kernel.target<CountingRows>() : nullptr;
  return kernel != nullptr ? kernel->values : nullptr;
}

void for_each_node(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  visit(plan);
  for (const Plan& input : plan.inputs()) for_each_node(input, visit);
}

/// Whether some function that is under no mark works on the bytes of text, or makes a date or a
/// local time; or whether there are very many, as when each assigned column builds on the last.
bool is_costly(const ExprPtr& value) {
  static constexpr std::array<std::string_view, 5> kCheap{"eq", "ne", "is_missing", "if_else",
                                                          "coalesce"};
  constexpr size_t kMaxCheapCalls = 20;
  size_t num_calls = 0;
  bool is_found = false;
  walk(value, [&](const ExprPtr& part) {
    if (is_found || !part->function || mark_of(*part)) return false;
    ++num_calls;
    const bool has_text = part->type.is_string() || part->arguments.front()->type.is_string();
    is_found = has_text ? std::ranges::find(kCheap, part->function->name) == kCheap.end()
                        : part->calls("make_date") || part->calls("shift_time");
    return true;
  });
  return is_found || num_calls > kMaxCheapCalls;
}

/// The look-ups of one array with a small dictionary, if `value` follows from those alone and so
/// is computed once per entry. Otherwise none.
std::vector<ExprPtr> dictionary_reads(const ExprPtr& value, const Plan& scan) {
  std::vector<ExprPtr> reads;
  bool reads_more = false;
  walk(value, [&](const ExprPtr& part) {
    const bool is_read = part->is_lookup() && part->arguments.front()->is_column() &&
                         part->arguments.front()->column == scan.as<Scan>()->row_number->column;
    if (is_read) reads.push_back(part);
    reads_more |= part->is_column() || (is_read && part->array != reads.front()->array);
    return !is_read;
  });
  if (reads_more || reads.empty() || reads.front()->array->size() == 0) return {};
  const Vector first = reads.front()->array->slice(0, 1);
  if (!first.is_encoded() || first.entries().size() > *scan.row_count() / 4) return {};
  return reads;
}

std::optional<Plan> scan_that_gives(const ColumnSet& columns, const Plan& query) {
  std::optional<Plan> found;
  for_each_node(query, [&](const Plan& node) {
    if (node.as<Scan>() == nullptr || columns.empty()) return;
    const auto* scan = node.as<Scan>();
    const bool is_whole = node.row_count() && scan->rows.begin == 0;
    if (is_whole && std::ranges::includes(columns_of(node.columns()), columns)) found = node;
  });
  return found;
}

/// Whether no limit, and no filter but on `value` itself, could spare a row the computing of it.
bool needs_all_rows(const ExprPtr& value, const Plan& query) {
  bool needs_all = true;
  for_each_node(query, [&](const Plan& node) {
    needs_all &= node.as<Limit>() == nullptr;
    if (node.as<Filter>() == nullptr) return;
    for (const ExprPtr& predicate : node.exprs()) {
      for (const ExprPtr& term : split_conjunction(predicate)) {
        needs_all &= any_part(term, [&](const ExprPtr& part) { return part == value; });
      }
    }
  });
  return needs_all;
}

Rewriter looking_up() {
  return Rewriter([](const ExprPtr& expr) {
    const auto mark = mark_of(*expr);
    const ExprPtr lookup = mark ? mark->find() : nullptr;
    return lookup ? lookup : expr;
  });
}

class Keeper {
 public:
  Keeper(const Plan& query, Run& run) : query_(query), run_(run) {}

  /// Keeps the outermost marks that are due. Those `is_inner` to another are seldom wanted again.
  void keep_due(const ExprPtr& expr, bool is_inner = false) {
    walk({&expr, 1}, seen_, [&](const ExprPtr& part) {
      const auto mark = mark_of(*part);
      if (!mark) return true;
      if (mark->find()) return false;
      const ExprPtr& value = part->arguments.front();
      keep_due(value, true);
      const std::optional<Plan> scan = scan_that_gives(columns_of(value), query_);
      if (!scan) return false;
      const ExprPtr rest = looking_up()(value);
      if (const std::vector<ExprPtr> reads = dictionary_reads(rest, *scan); !reads.empty()) {
        if (!is_inner) keep_entries(mark, rest, reads, *scan);
      } else if (is_due(part, *scan, is_inner)) {
        keep(mark, whole_column(*scan, rest, run_), *scan);
      }
      return false;
    });
  }

 private:
  bool is_due(const ExprPtr& marked, const Plan& scan, bool is_inner) const {
    const auto mark = mark_of(*marked);
    const size_t num_rows = *scan.row_count();
    const bool is_text = marked->type.is_string();
    const size_t bytes_per_row = is_text ? 3 * sizeof(StringRef) : marked->type.width() + 1;
    if (!has_room_to_cache(num_rows * bytes_per_row)) return false;
    if (mark->rows_computed > num_rows / 2) return true;
    if (!scan.as<Scan>()->table->is_in_memory() || (is_inner && is_text)) return false;
    return mark->keeping.expected_rows > num_rows / 2 ||
           (mark->keeping.if_all_needed && needs_all_rows(marked, query_));
  }

  /// Every thread of every run would otherwise work through the entries again.
  void keep_entries(const std::shared_ptr<KeptValues>& mark, const ExprPtr& value,
                    std::span<const ExprPtr> reads, const Plan& scan) {
    constexpr size_t kRowsPerCheapEntry = 1024;
    const Array& source = *reads.front()->array;
    const size_t num_entries = source.slice(0, 1).entries().size();
    const size_t bytes = (source.size() * sizeof(uint32_t)) + (num_entries * 3 * sizeof(StringRef));
    if (num_entries <= source.size() / kRowsPerCheapEntry || !has_room_to_cache(bytes)) return;
    if (auto column = whole_column_by_entries(source, reads, value, run_))
      keep(mark, std::move(*column), scan);
  }

  static void keep(const std::shared_ptr<KeptValues>& mark, Vector column, const Plan& scan) {
    auto values = std::make_shared<VectorArray>(std::move(column));
    mark->replace(lookup(std::move(values), "kept", scan.as<Scan>()->row_number));
    allow_eviction(mark);
  }

  const Plan& query_;
  Run& run_;
  SeenExprs seen_;
};

Plan rewritten(const Plan& plan, Rewriter& rewrite) {
  std::vector<Plan> inputs;
  for (const Plan& input : plan.inputs()) inputs.push_back(rewritten(input, rewrite));
  const auto is_same = [&](const ExprPtr& expr) { return rewrite(expr) == expr; };
  if (std::ranges::all_of(plan.exprs(), is_same)) return plan.with_inputs(std::move(inputs));
  return Plan(rewrite_exprs(plan.op(), rewrite), std::move(inputs));
}

}  // namespace

ExprPtr kept(const ExprPtr& value, Keeping keeping) {
  if (!is_costly(value)) return value;
  auto mark = std::make_shared<const Function>(Function{
      .name = "kept",
      .result_type = [](ArgumentTypes types) { return std::optional(types.front()); },
      .kernel = CountingRows{std::make_shared<KeptValues>(keeping)},
      .reads_masks = true,
      .bounds = [](std::span<const Bounds> in, ArgumentTypes, const Type&) { return in.front(); },
  });
  return call(std::move(mark), {value});
}

Plan with_kept_values(const Plan& query, Run& run) {
  if (num_marks == 0) return query;
  Keeper keeper(query, run);
  for_each_node(prune_columns(reuse_cached_rows(query)).input(), [&](const Plan& node) {
    for (const ExprPtr& expr : node.exprs()) keeper.keep_due(expr);
  });
  Rewriter rewrite = looking_up();
  return rewritten(query, rewrite);
}

}  // namespace kote
