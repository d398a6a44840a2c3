#pragma once

#include <optional>
#include <unordered_map>

#include "plan/plan.h"

namespace kote {

/// A few hundred rows that stand for a scan's. They are real where reading them is cheap.
/// Otherwise a column is made up of values spread evenly between its least and greatest.
class Sample {
 public:
  explicit Sample(Plan scan);

  /// Whether it has every row.
  bool is_whole() const { return rows_.size() == scan().rows.size(); }
  /// A flat vector, or nothing if a column is unknown or a function fails.
  std::optional<Vector> values_of(const ExprPtr& expr);

 private:
  const Scan& scan() const { return *plan_.as<Scan>(); }
  std::optional<Vector> column(ColumnId id);
  Vector read(size_t field) const;
  std::optional<Vector> make_up(size_t field) const;

  Plan plan_;
  /// Ascending int64 row numbers.
  Vector rows_;
  std::unordered_map<ColumnId, std::optional<Vector>> columns_;
};

}  // namespace kote
