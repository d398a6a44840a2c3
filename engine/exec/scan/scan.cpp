#include "exec/scan/scan.h"

#include <algorithm>

#include "exec/scan/batch_length.h"
#include "exec/scan/read_ahead.h"
#include "exec/stopwatch.h"
#include "plan/memory_table.h"

namespace kote {
namespace {

/// A file's morsels are larger, because each thread that enters a part decodes its dictionaries.
constexpr size_t kFileMorselFactor = 8;
/// SQL's `range` may be of any length.
constexpr size_t kMostMorselsOfPart = size_t{1} << 20;

using Morsel = PartRows;

using FieldOfColumn = std::unordered_map<ColumnId, size_t>;

/// Tells from statistics that a hint cannot be true.
class Pruner {
 public:
  Pruner(const ExprPtr& hint, const FieldOfColumn& fields) : evaluate_(hint), fields_(&fields) {}

  template <class BoundsOfField>
  bool rules_out(BoundsOfField bounds_of_field) {
    const auto bounds_of_column = [&](ColumnId column) {
      const auto field = fields_->find(column);
      return field == fields_->end() ? Bounds() : bounds_of_field(field->second);
    };
    return !evaluate_(std::ref(bounds_of_column)).may_be_true();
  }
  bool rules_out_part(const Table& table, size_t part) {
    return rules_out([&](size_t field) { return table.bounds(part, field); });
  }

 private:
  BoundsEvaluator evaluate_;
  const FieldOfColumn* fields_;
};

class ScanSource final : public Source {
 public:
  ScanSource(Plan scan_plan, Run& scan_run)
      : plan(std::move(scan_plan)),
        scan(*plan.as<Scan>()),
        table(*scan.table),
        run(scan_run),
        task(run.progress(), scan.rows.size()) {
    for (const TableColumn& each : scan.columns) fields[each.column->column] = each.field;
    auto indexed = std::dynamic_pointer_cast<const IndexedTable>(scan.table);
    cut_into_morsels(indexed ? narrowed(surviving_parts(), scan, *indexed) : surviving_parts());
    size_t num_skipped = scan.rows.size();
    for (const Morsel& morsel : morsels) num_skipped -= morsel.rows.size();
    task.advance(num_skipped);
    if (indexed && indexed->is_remote() && !scan.columns.empty())
      read_ahead.emplace(std::move(indexed), fields_of(scan.columns), morsels, run);
  }

  size_t num_morsels() const override { return morsels.size(); }
  std::optional<size_t> rows_before(size_t morsel) const override {
    if (!scan.hints.empty()) return std::nullopt;
    return (morsel < morsels.size() ? morsels[morsel].rows.begin : scan.rows.end) - scan.rows.begin;
  }
  size_t max_rows() const override { return scan.rows.size(); }
  std::unique_ptr<Reader> open(size_t batch_rows) const override;
  void verify() const override { table.verify(); }

  std::vector<Pruner> make_pruners() const {
    std::vector<Pruner> pruners;
    pruners.reserve(scan.hints.size());
    for (const ExprPtr& hint : scan.hints) pruners.emplace_back(hint, fields);
    return pruners;
  }

  const Plan plan;
  const Scan& scan;
  const Table& table;
  Run& run;
  mutable Progress::Task task;
  FieldOfColumn fields;
  std::vector<Morsel> morsels;
  std::optional<ReadAhead> read_ahead;

 private:
  std::vector<Morsel> surviving_parts() const {
    std::vector<Pruner> pruners = make_pruners();
    std::vector<Morsel> parts;
    for (size_t part = 0; part < table.parts().size(); ++part) {
      const RowRange rows{std::max(table.parts()[part].begin, scan.rows.begin),
                          std::min(table.parts()[part].end, scan.rows.end)};
      const auto skips = [&](Pruner& pruner) { return pruner.rules_out_part(table, part); };
      if (rows.begin < rows.end && std::ranges::none_of(pruners, skips))
        parts.push_back({part, rows});
    }
    return parts;
  }

  /// Leaves parts whole where they can be shared out evenly. Those left over after the last full
  /// round, and any very large ones, are split so that no thread is idle.
  void cut_into_morsels(const std::vector<Morsel>& parts) {
    const Settings& settings = run.settings();
    const size_t largest = settings.morsel_rows * (table.is_in_memory() ? 1 : kFileMorselFactor);
    const size_t smallest = std::max<size_t>(settings.morsel_rows / 4, 1);
    const size_t num_left_over = parts.size() % settings.threads;
    for (size_t index = 0; index < parts.size(); ++index) {
      const auto& [part, rows] = parts[index];
      size_t pieces = std::min((rows.size() + largest - 1) / largest, kMostMorselsOfPart);
      if (pieces > 1 || index >= parts.size() - num_left_over) {
        pieces = (pieces + settings.threads - 1) / settings.threads * settings.threads;
      }
      pieces = std::clamp<size_t>(rows.size() / smallest, 1, pieces);
      const size_t step = (rows.size() + pieces - 1) / pieces;
      for (size_t begin = rows.begin; begin < rows.end; begin += step) {
        morsels.push_back({part, {begin, std::min(begin + step, rows.end)}});
      }
    }
  }
};

class ScanReader final : public Reader {
 public:
  ScanReader(const ScanSource& source, size_t batch_rows)
      : source_(source), batch_length_(batch_rows), pruners_(source.make_pruners()) {}
  ScanReader(const ScanReader&) = delete;
  ScanReader& operator=(const ScanReader&) = delete;
  ~ScanReader() override {
    source_.run.count_bytes(bytes_read_);
    source_.run.add_figures(source_.plan, {.rows = rows_read_, .bytes = bytes_read_});
  }

  std::optional<size_t> find_input(const ExprPtr& expr) override {
    const auto is_row_number = [&](const ExprPtr& e) {
      return e->column == source_.scan.row_number->column;
    };
    if (is_row_number(expr)) {
      inputs_.emplace_back(RowNumber{});
    } else if (expr->is_column() && source_.fields.contains(expr->column)) {
      inputs_.emplace_back(source_.fields.at(expr->column));
      if (loads_text(expr->type) && rows_read_ == 0) batch_length_.expect_text();
    } else if (expr->is_lookup() && is_row_number(expr->arguments.front()) &&
               source_.scan.rows.end <= expr->array->size()) {
      inputs_.emplace_back(array_cursor(expr->array));
    } else {
      return std::nullopt;
    }
    return inputs_.size() - 1;
  }

  void start_morsel(size_t morsel) override {
    const Morsel& next = source_.morsels[morsel];
    // Within a part cursors go on from where they are, with their dictionaries.
    if (next.part != morsel_.part || next.rows.begin < batch_.end) cursors_.clear();
    morsel_ = next;
    unannounced_ = morsel;
    batch_ = {next.rows.begin, next.rows.begin};
    checked_until_ = 0;
    is_part_checked_ = false;
  }

  size_t next_batch() override {
    if (source_.read_ahead && unannounced_) announce(*std::exchange(unannounced_, std::nullopt));
    const size_t end = morsel_.rows.end;
    const size_t begin = pruners_.empty() ? batch_.end : std::min(skip_from(batch_.end), end);
    source_.task.advance(begin - batch_.begin);
    batch_ = {begin, std::min(begin + batch_length_.next(batch_.size()), end)};
    rows_read_ += batch_.size();
    return batch_.size();
  }

  Vector read(size_t input, const Selection* chosen) override {
    const Stopwatch stopwatch(source_.run, source_.plan);
    return std::visit(
        Overloaded{
            [&](RowNumber) {
              return only_chosen(
                  Vector::sequence(static_cast<int64_t>(batch_.begin), batch_.size()), chosen);
            },
            [&](size_t field) {
              Vector values = cursor(field).read(batch_, chosen);
              if (loads_text(values.type())) batch_length_.count_text(values);
              return values;
            },
            [&](const std::unique_ptr<ColumnCursor>& array) { return array->read(batch_, chosen); },
        },
        inputs_[input]);
  }

  void set_hint(const ExprPtr& hint) override {
    if (source_.table.is_in_memory()) return;
    if (pruners_.size() > source_.scan.hints.size()) pruners_.pop_back();
    pruners_.emplace_back(hint, source_.fields);
    checked_until_ = 0;
    is_part_checked_ = false;
  }

 private:
  struct RowNumber {};

  bool loads_text(Type type) const { return type.is_string() && !source_.table.is_in_memory(); }

  ColumnCursor& cursor(size_t field) {
    std::unique_ptr<ColumnCursor>& opened = cursors_[field];
    if (!opened) opened = source_.table.open(morsel_.part, field, bytes_read_);
    return *opened;
  }

  /// Done at a morsel's first batch, when a top-k's threshold or a join's keys have been hinted.
  void announce(size_t morsel) {
    const Stopwatch stopwatch(source_.run, source_.plan);
    fetched_ = source_.read_ahead->enter(morsel, [&](size_t part) {
      return !pruners_.empty() && pruners_.back().rules_out_part(source_.table, part);
    });
  }

  /// The first row from `row` on that statistics do not rule out.
  size_t skip_from(size_t row) {
    const Stopwatch stopwatch(source_.run, source_.plan);
    const size_t end = morsel_.rows.end;
    if (!std::exchange(is_part_checked_, true) &&
        pruners_.back().rules_out_part(source_.table, morsel_.part)) {
      return end;
    }
    while (row >= checked_until_ && row < end) {
      checked_until_ = end;
      for (Pruner& pruner : pruners_) {
        size_t zone_end = end;
        const bool is_ruled_out = pruner.rules_out([&](size_t field) {
          std::optional<ColumnCursor::Zone> zone = cursor(field).zone_at(row);
          if (!zone) return Bounds();
          zone_end = std::min(zone_end, zone->end_row);
          return std::move(zone->bounds);
        });
        checked_until_ = std::min(checked_until_, zone_end);
        if (is_ruled_out) {
          row = checked_until_ = zone_end;
          break;
        }
      }
    }
    return row;
  }

  const ScanSource& source_;
  BatchLength batch_length_;
  std::vector<std::variant<RowNumber, size_t, std::unique_ptr<ColumnCursor>>> inputs_;
  size_t bytes_read_ = 0;
  size_t rows_read_ = 0;
  std::unordered_map<size_t, std::unique_ptr<ColumnCursor>> cursors_;
  Morsel morsel_{};
  RowRange batch_;
  std::optional<size_t> unannounced_;
  Owner fetched_;

  /// The scan's hints, then the one set while running.
  std::vector<Pruner> pruners_;
  size_t checked_until_ = 0;
  bool is_part_checked_ = false;
};

std::unique_ptr<Reader> ScanSource::open(size_t batch_rows) const {
  return std::make_unique<ScanReader>(*this, batch_rows);
}

}  // namespace

std::unique_ptr<Source> scan_source(const Plan& plan, Run& run) {
  return std::make_unique<ScanSource>(plan, run);
}

}  // namespace kote
