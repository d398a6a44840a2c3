#pragma once

#include "expr/expr.h"
#include "expr/sql/sql_type.h"

namespace kote::sql {

struct Lambda {
  /// Columns of no plan, which stand in `body` for an element and its int64 position from 1.
  ExprPtr element;
  ExprPtr position;
  ExprPtr body;
};

/// The LIST of `lambda`'s value for each element. Its body may use the row's columns too.
ExprPtr transform_list(const ExprPtr& list, const SqlType& type, const Lambda& lambda);

}  // namespace kote::sql
