#include "plan/cost/sample.h"

#include <algorithm>
#include <cmath>

#include "column/concat.h"
#include "column/gather.h"
#include "column/hash.h"
#include "expr/evaluator.h"
#include "plan/foreign_table.h"

namespace kote {
namespace {

constexpr size_t kSampleRows = 256;
/// A file with no more rows than this costs next to nothing to read.
constexpr size_t kMaxFileRowsToRead = 2048;
constexpr size_t kMaxPartsToAsk = 8;

double as_double(const Bound& bound) {
  return std::visit(Overloaded{[](const std::string&) { return 0.0; },
                               [](auto number) { return static_cast<double>(number); }},
                    bound);
}

/// From the statistics of the first part, the last and some between.
std::optional<std::pair<double, double>> range_of_field(const Table& table, size_t field) {
  const size_t count = std::min(table.parts().size(), kMaxPartsToAsk);
  std::pair range(HUGE_VAL, -HUGE_VAL);
  for (size_t i = 0; i < count; ++i) {
    const size_t part = i * (table.parts().size() - 1) / std::max<size_t>(count - 1, 1);
    if (const Bounds bounds = table.bounds(part, field); bounds.range) {
      range = {std::min(range.first, as_double(bounds.range->min)),
               std::max(range.second, as_double(bounds.range->max))};
    }
  }
  // Nearer the limits of an int64, a double may round to a value that does not fit.
  const bool is_usable =
      range.first <= range.second && range.first > -0x1p62 && range.second < 0x1p62;
  return is_usable ? std::optional(range) : std::nullopt;
}

}  // namespace

Sample::Sample(Plan scan_plan) : plan_(std::move(scan_plan)) {
  const RowRange all = scan().rows;
  const size_t size = std::min(all.size(), kSampleRows);
  rows_ = Vector::allocate(kInt64Type, size);
  const auto start_of = [&](size_t i) {
    return static_cast<size_t>(__uint128_t{i} * all.size() / size);
  };
  for (size_t i = 0; i < size; ++i) {
    // A regular step could fall in with a period of the data.
    const size_t first = start_of(i);
    const size_t step = start_of(i + 1) - first;
    rows_.data<int64_t>()[i] = static_cast<int64_t>(all.begin + first + ((hash_of(i) >> 8) % step));
  }
}

std::optional<Vector> Sample::values_of(const ExprPtr& expr) {
  if (rows_.size() == 0) return std::nullopt;
  const Evaluator evaluate(expr, &Expr::is_column);
  try {
    std::vector<Vector> inputs;
    for (const ExprPtr& input : evaluate.inputs()) {
      auto found = columns_.find(input->column);
      if (found == columns_.end())
        found = columns_.emplace(input->column, column(input->column)).first;
      const std::optional<Vector>& values = found->second;
      if (!values) return std::nullopt;
      inputs.push_back(*values);
    }
    return flatten(evaluate(inputs, rows_.size()));
  } catch (const std::runtime_error&) {
    return std::nullopt;  // A bad value or a damaged page. The run reports it if it needs that row.
  }
}

std::optional<Vector> Sample::column(ColumnId id) {
  if (id == scan().row_number->column) return rows_;
  const Table& table = *scan().table;
  if (dynamic_cast<const ForeignTable*>(&table) != nullptr) return std::nullopt;
  const bool is_cheap = table.is_in_memory() || table.num_rows() <= kMaxFileRowsToRead;
  for (const auto& [column, field] : scan().columns) {
    if (column->column == id) return is_cheap ? read(field) : make_up(field);
  }
  return std::nullopt;
}

Vector Sample::read(size_t field) const {
  const Table& table = *scan().table;
  std::vector<Vector> pieces;
  size_t bytes_read = 0;
  std::span<const int64_t> rest(rows_.data<int64_t>(), rows_.size());
  for (size_t part = 0; !rest.empty(); ++part) {
    const auto is_left = [&] {
      return !rest.empty() && std::cmp_less(rest[0], table.parts()[part].end);
    };
    if (!is_left()) continue;
    const std::unique_ptr<ColumnCursor> cursor = table.open(part, field, bytes_read);
    while (is_left()) {
      RowRange run{static_cast<size_t>(rest[0]), static_cast<size_t>(rest[0])};
      for (; is_left() && std::cmp_equal(rest[0], run.end); rest = rest.subspan(1)) ++run.end;
      pieces.push_back(flatten(cursor->read(run, nullptr)));
    }
  }
  return concat(table.fields()[field].type, std::move(pieces));
}

std::optional<Vector> Sample::make_up(size_t field) const {
  const Type& type = scan().table->fields()[field].type;
  const auto range = type.is_string() ? std::nullopt : range_of_field(*scan().table, field);
  if (!range) return std::nullopt;
  Vector values = Vector::allocate(type, rows_.size());
  visit_fixed(type, [&]<class T>(T) {
    const std::span all(values.data<T>(), values.size());
    const auto last = static_cast<double>(std::max<size_t>(all.size() - 1, 1));
    for (size_t i = 0; i < all.size(); ++i) {
      const double value = std::lerp(range->first, range->second, static_cast<double>(i) / last);
      all[i] = static_cast<T>(type.is_float() ? value : std::round(value));
      // Shuffled, so that columns are independent.
      std::swap(all[i], all[(hash_of((field << 32) + i) >> 8) % (i + 1)]);
    }
  });
  return values;
}

}  // namespace kote
